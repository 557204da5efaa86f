/* What `explain` knows about one program. */
#pragma once

#include "ghc-perf/analysis/profiles.h"
#include "ghc-perf/analysis/side.h"
#include "ghc-perf/base/error.h"

/* Where the wall time of one run goes: an activity, or this. It is negative if several cores work.
 */
enum { COST_WAITING = ACTIVITIES, COSTS };

/* What is known of one program, for one run. Figures are NaN where they are not known. */
struct evidence {
    const char *name;
    const struct pool *pool;
    struct pool_profile profiled; /* its pool is NULL if there is no profile */
    double wall, cpu, system;
    double gc, allocated, copied, residency, collections, parallel_collections;
    bool haskell, profiling, debug;
    bool untimed; /* a profile of a running process, whose time is how long it was watched */
    double profile_scale; /* from the profile's weights to seconds of one timed run */
    double costs[COSTS];
    struct tally haskell_functions,
        foreign_functions;  /* the parts of the next in those activities */
    struct tally functions; /* self seconds */
    struct tally calls;     /* the same by "FUNCTION\nCALLER", where a Haskell caller is known */
};

MUST_USE struct error *evidence_init(struct evidence *evidence, const struct side *side,
                                     const struct side_entry *entry);
/* Splits the time by the profile's activities, or else by what the runtime and the kernel say. */
void evidence_split(struct evidence *evidence, bool by_profile);
void evidence_deinit(struct evidence *evidence);
