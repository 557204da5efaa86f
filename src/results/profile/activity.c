#include "ghc-perf/results/profile/activity.h"

static const char *const names[ACTIVITIES] = {
    [ACTIVITY_MUTATOR] = "mutator",
    [ACTIVITY_GC] = "gc",
    [ACTIVITY_GC_WAIT] = "gc-wait",
    [ACTIVITY_SANITY] = "sanity",
    [ACTIVITY_PROFILING] = "profiling",
    [ACTIVITY_ALLOCATION] = "allocation",
    [ACTIVITY_SCHEDULER] = "scheduler",
    [ACTIVITY_STM] = "stm",
    [ACTIVITY_EVENTLOG] = "eventlog",
    [ACTIVITY_STARTUP] = "startup",
    [ACTIVITY_FOREIGN] = "foreign",
    [ACTIVITY_KERNEL] = "kernel",
    [ACTIVITY_RUNTIME] = "runtime",
    [ACTIVITY_UNKNOWN] = "unknown",
    [ACTIVITY_READY] = "ready",
    [ACTIVITY_ON_MVAR] = "blocked-mvar",
    [ACTIVITY_ON_STM] = "blocked-stm",
    [ACTIVITY_ON_DELAY] = "blocked-delay",
    [ACTIVITY_ON_IO] = "blocked-io",
    [ACTIVITY_ON_FOREIGN] = "blocked-foreign",
    [ACTIVITY_ON_OTHER] = "blocked-other",
};

const char *activity_name(enum activity activity)
{
    return names[activity];
}

const char *activity_wait_text(enum activity activity)
{
    static const char *const texts[ACTIVITIES] = {
        [ACTIVITY_READY] = "[ready, but not running]",
        [ACTIVITY_ON_MVAR] = "[blocked on an MVar]",
        [ACTIVITY_ON_STM] = "[blocked in STM]",
        [ACTIVITY_ON_DELAY] = "[blocked in a delay]",
        [ACTIVITY_ON_IO] = "[blocked on I/O]",
        [ACTIVITY_ON_FOREIGN] = "[blocked in a foreign call]",
        [ACTIVITY_ON_OTHER] = "[blocked on another thread]",
    };
    return texts[activity];
}

enum activity activity_named(struct span name)
{
    for (unsigned activity = 0; activity < ACTIVITIES; activity++)
        if (span_is(name, names[activity]))
            return activity;
    return ACTIVITY_UNKNOWN;
}
