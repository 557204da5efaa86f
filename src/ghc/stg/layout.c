#include "ghc-perf/ghc/stg/layout.h"

#include <stdlib.h>

#include "ghc-perf/base/compiler.h"

/* From rts/storage/ClosureTypes.h. */
#define TYPES_SINCE_8_10                                                                           \
    .ret_bco = 29, .ret_small = 30, .ret_big = 31, .ret_fun = 32, .update = 33, .catch = 34,       \
    .underflow = 35, .stop = 36, .atomically = 55, .catch_retry = 56, .catch_stm = 57,             \
    .function_first = 8, .function_last = 14, .thread = 52, .stack = 53

/* From DerivedConstants.h, rts/Constants.h, rts/storage/Closures.h, rts/Capability.h and
 * rts/Task.h. */
#define OFFSETS_SINCE_8_10                                                                         \
    .stack_size = 0, .stack_pointer = 8, .stack_frames = 16, .stack_reserve = 21 * 8,              \
    .thread_stack = 16, .bco_bitmap = 32, .current_thread = 872, .stop_reason = 912,               \
    .running_task = 928, .run_queue = 952, .run_queue_length = 968, .suspended_calls = 976,        \
    .base_in_capability = 24, .call_thread = 8, .call_task = 40, .call_next = 64

/* A version is 100 * major + minor. An odd one is GHC's development branch. */
static const struct {
    unsigned long first, last;
    unsigned header, profiling_header;
    struct stg_types types;
    struct stg_offsets at;
} layouts[] = {
    {810, 912, 8, 24, {TYPES_SINCE_8_10}, {OFFSETS_SINCE_8_10}},
    {913, 915, 8, 24, {TYPES_SINCE_8_10, .annotation = 65}, {OFFSETS_SINCE_8_10}},
};

struct stg_layout stg_layout_of(const char *version, bool profiling)
{
    char *rest = NULL;
    unsigned long major = version ? strtoul(version, &rest, 10) : 0;
    unsigned long minor = rest && *rest == '.' ? strtoul(rest + 1, NULL, 10) : 100;
    unsigned long number = major < 100 && minor < 100 ? 100 * major + minor : 0;
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (number >= layouts[i].first && number <= layouts[i].last)
            return (struct stg_layout){layouts[i].types, layouts[i].at,
                                       profiling ? layouts[i].profiling_header : layouts[i].header};
    return (struct stg_layout){0};
}
