/*
 * An activity is what a Haskell program was doing when a stack was sampled: running its own code,
 * collecting garbage, and so on. docs/profile.md defines each.
 */
#pragma once

#include "ghc-perf/base/span.h"

enum activity {
    ACTIVITY_MUTATOR,
    ACTIVITY_GC,
    ACTIVITY_GC_WAIT,
    ACTIVITY_SANITY,
    ACTIVITY_PROFILING,
    ACTIVITY_ALLOCATION,
    ACTIVITY_SCHEDULER,
    ACTIVITY_STM,
    ACTIVITY_EVENTLOG,
    ACTIVITY_STARTUP,
    ACTIVITY_FOREIGN,
    ACTIVITY_KERNEL,
    ACTIVITY_RUNTIME,
    ACTIVITY_UNKNOWN,
    /* The rest say why a Haskell thread was not running, in a profile of elapsed time. */
    ACTIVITY_READY,
    ACTIVITY_ON_MVAR,
    ACTIVITY_ON_STM,
    ACTIVITY_ON_DELAY,
    ACTIVITY_ON_IO,
    ACTIVITY_ON_FOREIGN,
    ACTIVITY_ON_OTHER,
    ACTIVITIES,
};

/* The name that files and reports use. */
const char *activity_name(enum activity activity);
/* The text of the leaf of a stack that waits in this way; NULL if the activity is no waiting. */
const char *activity_wait_text(enum activity activity);
/* Returns ACTIVITY_UNKNOWN if no activity has the name. */
enum activity activity_named(struct span name);
