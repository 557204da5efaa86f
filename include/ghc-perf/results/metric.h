/*
 * What is known about each metric. A metric is a figure's label without the benchmark, such as
 * "run//process//wall_seconds". One table, in metric.c, gives each its unit, the direction that is
 * better, whether it is steady from run to run, and its stage.
 */
#pragma once

#include <stdbool.h>

#define PATH_RUN "run"
#define PATH_PROCESS "run//process"
#define PATH_RTS "run//rts stats"
#define PATH_PERF "run//perf"
#define PATH_COVERAGE "run//perf coverage"
#define PATH_CACHEGRIND "run//cachegrind"
#define PATH_CENSUSES "run//heap"
#define PATH_PAUSES "run//gc"
#define PATH_COST_CENTRES "run//cost centres" /* The totals of a .prof file. */
#define PATH_HARNESS "run//harness"
#define PATH_USER "run//user"
/* The name of a phase of the compiler follows this, and then one of the two figures below. */
#define PATH_PHASES "run//ghc timings"
#define PHASES_MARK "//ghc timings//" /* A phase's metric has this, for a run or for a module. */
#define PHASE_BYTES "alloc_bytes"
#define PHASE_SECONDS "time_seconds"
/* The same figures for each module, whose name comes before that of the phase. */
#define PATH_MODULE_PHASES "run//ghc module timings"
#define MODULE_PHASE_BYTES "bytes"
#define MODULE_PHASE_SECONDS "seconds"
/* nofib writes this, then the name of a module, then a figure of compiling that module. */
#define PATH_MODULES "objects"

#define METRIC_WALL PATH_PROCESS "//wall_seconds"
#define METRIC_CPU PATH_PROCESS "//cpu_seconds"
/* Only the runs of `explain` have these four. */
#define METRIC_IDLE PATH_PROCESS "//idle_seconds"
#define METRIC_MAIN_RUNNING PATH_PROCESS "//main_thread_cpu_seconds"
#define METRIC_MAIN_QUEUED PATH_PROCESS "//main_thread_queued_seconds"
#define METRIC_OTHER_PROGRAMS PATH_PROCESS "//other_programs_cpu_seconds"
#define METRIC_ALLOCATED PATH_RTS "//bytes allocated"
/* By this much, a harness's figure of allocation may differ between runs of the same code. */
#define METRIC_ALLOCATION_JITTER METRIC_ALLOCATED "//jitter"
#define METRIC_RESIDENT PATH_PROCESS "//max_rss_bytes"
#define METRIC_RESIDENCY PATH_RTS "//max_bytes_used"
#define METRIC_LONGEST_PAUSE PATH_PAUSES "//max_pause_seconds"
#define METRIC_LONGEST_SYNC PATH_RTS "//nonmoving_sync_max_pause_seconds"
#define METRIC_LIVE_HEAP PATH_CENSUSES "//live_bytes"
/* How many benchmarks a run of criterion or tasty-bench gave. */
#define METRIC_BENCHMARKS PATH_HARNESS "//benchmarks"
/* The wall time of that run, which says nothing of the benchmarks. */
#define METRIC_HARNESS_SECONDS PATH_HARNESS "//process_seconds"
#define METRIC_EXECUTABLE_SIZE "executable size"
/*
 * The series of a trace of collections.
 * The first is a printf format, which takes the generation.
 */
#define SERIES_OF_PAUSES "series//gen_%u_pause_seconds"
#define SERIES_OF_LIVE_BYTES "series//major_gc_live_bytes"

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
    METRIC_HEADLINE = 1 << 0,         /* Reports show it unless the user chooses others. */
    METRIC_STEADY = 1 << 1,           /* It is near-deterministic, so one run is enough. */
    METRIC_HIGHER_IS_BETTER = 1 << 2, /* Without this flag or the next, lower is better. */
    METRIC_NO_DIRECTION = 1 << 3,
    METRIC_HIDDEN = 1 << 4,     /* It is kept in files, but never reported as a figure. */
    METRIC_MAY_REPEAT = 1 << 5, /* One run may have many values of it, which form a series. */
};

struct metric_info {
    const char *pattern; /* A glob that the metric matches. */
    enum unit unit;
    unsigned flags;
    enum stage stage;
    const char *own_unit; /* The name that the user gave to a count's unit, or NULL. */
    double jitter; /* By this much, in its unit, even a steady figure may differ between runs. */
};

/* The metric's row. An unknown metric gets one too: it has no unit, and lower is better. */
const struct metric_info *metric_info(const char *metric);
/* The index of a metric's row in the table, which is the order of headlines in reports. */
unsigned metric_rank(const struct metric_info *info);
/* The least change that counts, as a fraction, unless the user says otherwise. */
double metric_threshold(const struct metric_info *info);
const char *unit_name(enum unit unit);
const char *metric_unit_name(const struct metric_info *info);

/* Whether it is a figure of each run, as a time is, and not of the whole batch, as a size is. */
bool metric_is_of_a_run(const char *metric);
/* Whether we know that a run has only one value of it. */
bool metric_occurs_once_per_run(const char *metric);
bool metric_is_a_timed_series(const char *metric);
bool metric_is_of_a_module(const char *metric);
/* Whether it lies under PATH_PHASES. */
bool metric_is_of_a_phase(const char *metric);
/* The name of the metric's module, for the caller to free; NULL if it has none. */
char *metric_module(const char *metric);
/* The metric with * in the place of its module, for the caller to free; NULL if it has none. */
char *metric_of_all_modules(const char *metric);
/*
 * Returns the title of a figure of any module or of a phase, such as "compile bytes allocated" or
 * "Parser//alloc_bytes", for the caller to free. It is NULL for other metrics.
 */
char *metric_title(const char *metric);
/* Whether it differs from a figure that we know only in its letter case. */
bool metric_is_miscased(const char *metric);
/* Whether the counter of this name is a clock that is stored in milliseconds. */
bool event_is_in_milliseconds(const char *name);

/*
 * Whether NAME, as a user typed it, is the whole metric or its last part. "instructions" also names
 * instructions:u and cpu_core/instructions/.
 */
bool metric_is_named(const char *metric, const char *name);
/* Whether GLOB matches the whole metric or its last part. */
bool metric_matches(const char *metric, const char *glob);
