/*
 * Evidence is what `explain` knows about one program: the figures of an average run, its profile
 * if it has one, and where the time of that run went.
 */
#pragma once

#include "ghc-perf/analysis/profiles.h"
#include "ghc-perf/analysis/side.h"
#include "ghc-perf/base/error.h"

/*
 * A cost is a part of the wall time of one run. There is one for each activity, and one for
 * waiting, which is wall time less CPU time. That one is negative if several cores work at once.
 */
enum { COST_WAITING = ACTIVITIES, COSTS };

/* Times are in seconds and sizes in bytes. A figure that is not known is NaN. */
struct evidence {
    const char *name;
    const struct side_entry *entry; /* The benchmark that is explained. */
    const struct pool *pool;        /* The one that the figures come from. */
    struct pool_profile profiled;   /* Its pool is NULL if there is no profile of CPU time. */
    struct pool_profile allocation; /* The same for one of allocation. */
    const struct batch *heap;       /* The one that has a heap profile, or NULL. */
    double wall, cpu, system;
    double gc, allocated, copied, residency, collections, parallel_collections;
    bool haskell;          /* The program is written in Haskell. */
    bool profiling, debug; /* It is linked with that kind of runtime. */
    /* There is only a profile of a running process, whose time is how long it was watched. */
    bool untimed;
    bool by_origin;       /* Functions are named as in the source. Both sides must agree on this. */
    double profile_scale; /* It turns the profile's weights into seconds of one timed run. */

    /* evidence_split fills in the rest. Functions go by frame_text_across_builds. */
    double costs[COSTS];
    struct tally functions;         /* The self time of each function. */
    struct tally haskell_functions; /* The part of that in the mutator and in STM. */
    struct tally foreign_functions; /* The part of that in foreign code. */
    /* Self time by "FUNCTION\nCALLER", where the caller is the nearest Haskell function. */
    struct tally calls;
};

/* It fails if the entry has neither times nor a heap profile, or has a profile whose rows are out
 * of order. */
MUST_USE struct error *evidence_init(struct evidence *evidence, const struct side *side,
                                     const struct side_entry *entry);
void evidence_deinit(struct evidence *evidence);

/* Splits the time by the profile's activities, or else by what the runtime and the kernel say. */
void evidence_split(struct evidence *evidence, bool by_profile, bool by_origin);
