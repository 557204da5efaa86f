#include "ghc-perf/results/profile/weight.h"

static const struct weight_unit_info units[WEIGHT_UNITS] = {
    [WEIGHT_SECONDS] = {.name = "seconds",
                        .path = "",
                        .shown_as = UNIT_SECONDS,
                        .is_cpu_time = true,
                        .column = "time",
                        .caption = "of CPU time",
                        .folded_scale = 1e6,
                        .pprof_scale = 1e9,
                        .pprof_type = "cpu",
                        .pprof_unit = "nanoseconds",
                        .speedscope_unit = "seconds"},
    [WEIGHT_BYTES] = {.name = "bytes",
                      .path = "bytes//",
                      .shown_as = UNIT_BYTES,
                      .is_whole = true,
                      .column = "bytes",
                      .caption = "allocated",
                      .folded_scale = 1,
                      .pprof_scale = 1,
                      .pprof_type = "alloc_space",
                      .pprof_unit = "bytes",
                      .speedscope_unit = "bytes"},
    [WEIGHT_EVENTS] = {.name = "events",
                       .path = "event//",
                       .shown_as = UNIT_COUNT,
                       .is_whole = true,
                       .column = "count",
                       .caption = "events",
                       .folded_scale = 1,
                       .pprof_scale = 1,
                       .pprof_type = "events",
                       .pprof_unit = "count",
                       .speedscope_unit = "none"},
};

const struct weight_unit_info *weight_unit_info(enum weight_unit unit)
{
    return &units[unit];
}
