/* What is known about each metric. */
#pragma once

#include <stdbool.h>

#define PATH_PROCESS "run//process"
#define PATH_RTS "run//rts stats"
#define PATH_PERF "run//perf"
#define PATH_COVERAGE "run//perf coverage"
#define PATH_CACHEGRIND "run//cachegrind"
#define PATH_USER "run//user"
#define PATH_MODULES "objects" /* nofib's: then a module, and a figure of its compile */

#define METRIC_WALL PATH_PROCESS "//wall_seconds"
#define METRIC_CPU PATH_PROCESS "//cpu_seconds"
#define METRIC_ALLOCATED PATH_RTS "//bytes allocated"
#define METRIC_EXECUTABLE_SIZE "executable size"

enum unit {
    UNIT_NONE,
    UNIT_COUNT,
    UNIT_SECONDS,
    UNIT_MILLISECONDS,
    UNIT_BYTES,
    UNIT_MEBIBYTES,
    UNIT_BYTES_PER_SECOND,
    UNIT_FRACTION,
};

/* Whether a figure is about compiling a program or about running it. */
enum stage {
    STAGE_EITHER, /* The label does not tell. It depends on what the batch ran. */
    STAGE_RUNNING,
    STAGE_COMPILING,
};

enum metric_flags {
    METRIC_HEADLINE = 1 << 0,
    METRIC_STEADY = 1 << 1,           /* near-deterministic: one run is enough */
    METRIC_HIGHER_IS_BETTER = 1 << 2, /* lower is better unless this or the next is set */
    METRIC_NO_DIRECTION = 1 << 3,
    METRIC_HIDDEN = 1 << 4, /* kept in files, but never reported as a figure */
};

struct metric_info {
    const char *pattern; /* a glob */
    enum unit unit;
    unsigned flags;
    const char *own_unit; /* a name that the user gave to a count, or NULL */
};

/* Never NULL: an unknown metric has no unit, and lower is taken to be better. */
const struct metric_info *metric_info(const char *metric);
/* Whether it is one of the figures that we know a run to have only one of. */
bool metric_occurs_once_per_run(const char *metric);
bool metric_is_of_a_module(const char *metric);
/* The same figure of every module, with * for the module's name, for the caller to free; or NULL.
 */
char *metric_of_all_modules(const char *metric);
/* Whether it would be a figure that we know, but for its letter case. */
bool metric_is_miscased(const char *metric);
/* Whether the counter of this name is a clock that is kept in milliseconds. */
bool event_is_in_milliseconds(const char *name);
/* The place of a metric's row in the table, which is the order of reports. */
unsigned metric_rank(const struct metric_info *info);
const char *unit_name(enum unit unit);
const char *metric_unit_name(const struct metric_info *info);
/* The least change that counts, unless the user says otherwise. */
double metric_threshold(const struct metric_info *info);
/* Whether NAME is the whole metric or its last part. */
bool metric_has_name(const char *metric, const char *name);
/* The same, but a counter may have gained ":u", or a PMU as in cpu_core/instructions/u. */
bool metric_is_named(const char *metric, const char *name);
/* The same for a glob, without that allowance. */
bool metric_matches(const char *metric, const char *glob);
