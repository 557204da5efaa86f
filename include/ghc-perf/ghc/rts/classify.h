/*
 * Tells from a native stack what a Haskell program is doing. A table of rules maps the functions
 * of GHC's runtime to activities. Each frame brings the rule that its function matches, and the
 * kind of code that it is.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ghc-perf/results/profile/activity.h"

enum code_kind {
    CODE_HASKELL,  /* It runs on the Haskell stack. */
    CODE_PROGRAM,  /* C in a file that holds the runtime: the runtime's, or else the user's. */
    CODE_STRIPPED, /* C in such a file, when the file's private functions have no names. */
    CODE_LIBRARY,
    CODE_LOADER,
};

/* What classification needs to know about one frame. */
struct code_role {
    enum code_kind kind;
    uint16_t rule;        /* From activity_rule. */
    bool is_stg_code;     /* It is the runtime's own Cmm code, such as that of an update frame. */
    bool synchronises;    /* It is a library's function for locks or conditions. */
    bool seen_in_runtime; /* The function has been in a stack that was ACTIVITY_RUNTIME. */
    bool spinning;        /* The frame is a leaf, at the instruction that spin loops wait with. */
};

/* The most specific rule for the runtime's FUNCTION. NULL gives the number that means no rule. */
uint16_t activity_rule(const char *function);

/* Whether a thread enters a collection that stops the world by this function of the runtime. */
bool is_collector_entry(const char *function);
/* Whether this function of the runtime is where a helper of a parallel collection works. */
bool is_collector_helper(const char *function);
/* Whether this function of the C library takes a lock, or wakes or awaits another thread. */
bool is_synchronisation(const char *function);

struct classification {
    enum activity activity;
    const char *gc_phase; /* It is NULL unless the activity is ACTIVITY_GC. */
};

/*
 * FRAMES go from the leaf outward. WHOLE says that they reach the thread's first function. PARALLEL
 * says that the collector has been seen to have helpers, without which it waits for nobody.
 */
struct classification activity_of_stack(const struct code_role *frames, size_t count, bool whole,
                                        bool parallel);
