/* What a Haskell program is doing, told from a native stack. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ghc-perf/results/profile/activity.h"

enum code_kind {
    CODE_HASKELL,  /* runs on the Haskell stack */
    CODE_PROGRAM,  /* C in a file that holds the runtime: the runtime's, or else the user's */
    CODE_STRIPPED, /* the same, but the file's private functions have no names */
    CODE_LIBRARY,
    CODE_LOADER,
};

struct code_role {
    enum code_kind kind;
    uint16_t rule;        /* from activity_rule */
    bool seen_in_runtime; /* it has been in a stack that was ACTIVITY_RUNTIME */
    bool spinning;        /* a leaf, at the instruction that spin loops use */
};

/* The most specific rule for the function of the runtime with this name, which may be NULL. */
uint16_t activity_rule(const char *function);

/* Whether a thread enters a collection that stops the world by this function of the runtime. */
bool is_collector_entry(const char *function);

struct classification {
    enum activity activity;
    const char *gc_phase; /* for ACTIVITY_GC, else NULL */
};

/* FRAMES go from the leaf outward. WHOLE says that they reach the thread's first function. */
struct classification activity_of_stack(const struct code_role *frames, size_t count, bool whole);
