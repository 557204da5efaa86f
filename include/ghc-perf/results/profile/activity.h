/* Activities: what a program was doing when a stack was sampled. docs/profile.md defines each. */
#pragma once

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
    ACTIVITIES,
};

const char *activity_name(enum activity activity);
/* ACTIVITY_UNKNOWN for a name that is none. */
enum activity activity_named(const char *name);
