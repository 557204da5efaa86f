/*
 * Evidence is what `explain` knows about one program: the figures of an average run, its profiles,
 * and two accounts of that run. One splits its CPU time, and the other its wall time. No part of
 * either is negative, and the parts add up to the whole.
 */
#pragma once

#include "ghc-perf/analysis/explain/figures.h"
#include "ghc-perf/analysis/profiles.h"
#include "ghc-perf/analysis/side.h"
#include "ghc-perf/base/error.h"
#include "ghc-perf/results/heap_profile.h"
#include "ghc-perf/run/runner.h"

/* The parts of CPU time that findings tell apart. Most of them take a profile to see. */
enum cost {
    COST_MUTATOR, /* Haskell code of no kind below; also start-up and the eventlog. */
    COST_LISTS,
    COST_DICTIONARIES,
    COST_ALLOCATOR, /* The runtime finds memory for large and pinned objects. */
    COST_THREADS,   /* The scheduler, locks and STM. */
    COST_STACK,     /* The runtime grows or walks a Haskell stack. */
    COST_GC,        /* Collection of no kind below. */
    COST_GC_MUTABLE,
    COST_GC_FORCED,
    COST_GC_UNPROMPTED, /* A collection that no Haskell code set off, as the idle one. */
    COST_GC_WAIT,
    COST_SANITY,
    COST_PROFILING,
    COST_FOREIGN,
    COST_KERNEL, /* It leaves out what the collector, the allocator and the scheduler ask for. */
    COST_CHILDREN,
    COST_UNKNOWN,
    COSTS,
};

/* The parts of wall time. */
enum wall_part {
    WALL_RUNNING, /* Some thread is on a CPU, outside the next two. */
    WALL_GC,
    WALL_PROFILING,
    WALL_WAITING, /* No thread is ready to run. */
    WALL_QUEUED,  /* Threads are ready, but other programs have the CPUs. */
    WALL_PARTS,
};

/* The profiles that a side may have. */
enum profile_kind { PROFILE_OF_CPU, PROFILE_OF_ALLOCATION, PROFILE_OF_WALL, PROFILE_KINDS };

struct evidence {
    const char *name;
    const struct side_entry *entry;   /* The benchmark that is explained. */
    const struct pool *pool;          /* The one that the figures come from. */
    const struct runner_setup *setup; /* How it was measured just now; NULL for a file. */
    bool takes_rts_flags;             /* That command's program can be given any. */
    struct figures figures;
    struct pool_profile profiles[PROFILE_KINDS]; /* A missing one has no pool. */
    const struct batch *heap_batch;              /* The one that has a heap profile, or NULL. */
    bool heap_misses_peak; /* The runtime found far more alive than any census did. */
    struct heap_profile heap;
    const struct pool *phases; /* The one that has the timings of the compiler's phases, or NULL. */
    bool haskell;              /* The program is written in Haskell. */
    bool profiling, debug;     /* It is linked with that kind of runtime. */
    /* There is only a profile of a running process, whose time is how long it was watched. */
    bool untimed;
    double profile_scale; /* It turns the CPU profile's weights into seconds of one timed run. */

    /* evidence_account fills in the rest. An account is all zeroes if its total is not known. */
    bool by_profile; /* The costs come from the CPU profile. */
    bool by_origin;  /* Functions are named as in the source. Both sides must agree on this. */
    double activities[ACTIVITIES]; /* Of CPU time, as `profile` reports them. */
    double costs[COSTS];           /* The same time, split in another way. */
    double wall_parts[WALL_PARTS];
    /* Functions go by frame_text_across_builds. */
    struct tally functions;         /* The self time of each function. */
    struct tally haskell_functions; /* The part of that in the mutator and in STM. */
    struct tally foreign_functions; /* The part of that in foreign code. */
    /* Self time by "FUNCTION\nCALLER", where the caller is the nearest Haskell function. */
    struct tally calls;
    struct tally owners[COSTS]; /* Each cost, by the user's function that it is charged to. */
    double unnamed; /* The time that is charged to code of the user's that has no name. */
    struct tally list_functions; /* COST_LISTS, by the function that walks the list. */
};

/* It fails if the entry has nothing to go by, or has a profile whose rows are out of order. */
MUST_USE struct error *evidence_init(struct evidence *evidence, const struct side *side,
                                     const struct side_entry *entry);
void evidence_deinit(struct evidence *evidence);
/* Records that the side has just been measured with SETUP, which it borrows. */
void evidence_set_command(struct evidence *evidence, const struct runner_setup *setup);
/* Forgets the figures, as those of a run that was disturbed by censuses of its heap. */
void evidence_forget_figures(struct evidence *evidence);

/* Makes the accounts, from the CPU profile or else from what the runtime and the kernel say. */
void evidence_account(struct evidence *evidence, bool by_profile, bool by_origin);
const char *wall_part_name(enum wall_part part);
/* Whether the program was queued for a CPU for long enough to matter. */
bool machine_was_busy(const struct evidence *evidence);
/* The share of the wall time in which no thread was ready, were the machine not busy. */
double idle_share(const struct evidence *evidence);

/* The live bytes of the heap profile's described census, or else the runtime's peak of them. */
double evidence_live_bytes(const struct evidence *evidence);
/* Whether the CPU profile has the Haskell callers of each sample. */
bool evidence_has_callers(const struct evidence *evidence);
