#include "ghc-perf/results/profile/activity.h"

static const char *const names[ACTIVITIES] = {
    [ACTIVITY_MUTATOR] = "mutator",     [ACTIVITY_GC] = "gc",
    [ACTIVITY_GC_WAIT] = "gc-wait",     [ACTIVITY_SANITY] = "sanity",
    [ACTIVITY_PROFILING] = "profiling", [ACTIVITY_ALLOCATION] = "allocation",
    [ACTIVITY_SCHEDULER] = "scheduler", [ACTIVITY_STM] = "stm",
    [ACTIVITY_EVENTLOG] = "eventlog",   [ACTIVITY_STARTUP] = "startup",
    [ACTIVITY_FOREIGN] = "foreign",     [ACTIVITY_KERNEL] = "kernel",
    [ACTIVITY_RUNTIME] = "runtime",     [ACTIVITY_UNKNOWN] = "unknown",
};

const char *activity_name(enum activity activity)
{
    return names[activity];
}

enum activity activity_named(struct span name)
{
    for (unsigned activity = 0; activity < ACTIVITIES; activity++)
        if (span_is(name, names[activity]))
            return activity;
    return ACTIVITY_UNKNOWN;
}
