#include "ghc-perf/results/profile/activity.h"

#include "ghc-perf/base/span.h"

static const char *const names[ACTIVITIES] = {
    "mutator", "gc",       "gc-wait", "sanity",  "profiling", "allocation", "scheduler",
    "stm",     "eventlog", "startup", "foreign", "kernel",    "runtime",    "unknown"};

const char *activity_name(enum activity activity)
{
    return names[activity];
}

enum activity activity_named(const char *name)
{
    unsigned activity = 0;
    while (activity < ACTIVITY_UNKNOWN && !equal(name, names[activity]))
        activity++;
    return activity;
}
