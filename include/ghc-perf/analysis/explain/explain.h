/* Why a program is slow, or slower than another. */
#pragma once

#include "ghc-perf/analysis/compare/judge.h"
#include "ghc-perf/analysis/profiles.h"
#include "ghc-perf/analysis/side.h"
#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strvec.h"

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

struct finding {
    const char *id;
    double share; /* of the difference; with one program, of its time */
    char *text, *next;
};

struct growth {
    const char *name;
    double base, new; /* seconds in one run */
};

struct explanation {
    struct evidence sides[2];
    size_t side_count;
    const struct evidence *slow, *fast; /* with one program, FAST is NULL */
    struct judgement time;
    bool differs;
    bool same_program, other_arguments;
    double whole; /* the seconds of which findings take shares */
    char *headline;
    ARRAY(struct growth)
    activities, functions;          /* those that the slow side has most more of come first */
    ARRAY(struct finding) findings; /* most important first */
    struct strvec warnings;
};

/* Takes one side or two, and borrows from them. BENCHMARK chooses among several, or is NULL. */
MUST_USE struct error *explanation_init(struct explanation *explanation, const struct side *sides,
                                        size_t count, const char *benchmark);
void explanation_deinit(struct explanation *explanation);

MUST_USE struct error *evidence_init(struct evidence *evidence, const struct side *side,
                                     const struct side_entry *entry);
/* Splits the time by the profile's activities, or else by what the runtime and the kernel say. */
void evidence_split(struct evidence *evidence, bool by_profile);
void evidence_deinit(struct evidence *evidence);

void explanation_add_findings(struct explanation *explanation);
