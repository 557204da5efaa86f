/*
 * Finds the function that holds an address, and describes it as a frame. A name is never guessed:
 * code that no symbol, DWARF entry or info table map covers gets a frame without one.
 */
#pragma once

#include "ghc-perf/ghc/rts/classify.h"
#include "ghc-perf/results/profile/frame.h"
#include "ghc-perf/symbols/process.h"

/* A function, or a stretch of code that has no name. */
struct function {
    struct frame frame;
    struct code_role role;
    uint32_t object; /* NOT_INTERNED if nothing was mapped at the address. */
    uint64_t start;
};

/* The functions that have been met, numbered from 0. All zeroes is the empty table. */
struct functions {
    ARRAY(struct function) items;
    struct interner keys; /* Numbered like the items. */
    bool with_places; /* The text of Haskell code that DWARF describes shows its file and line. */
    /* Finding a Haskell procedure is slow, so these two remember each location's function. */
    struct interner locations;
    ARRAY(uint32_t) location_functions;
};

void functions_deinit(struct functions *functions);

/* Returns the number of the function at LOCATION. */
uint32_t functions_find(struct functions *functions, const struct objects *objects,
                        struct location location);

/* These two read DWARF, which is slow the first time for each file. The caller owns the place. */
/* Where the function starts in its source. */
struct place function_place(const struct function *function, const struct objects *objects);
/* The line of the instruction at ADDRESS, which is in the function. */
struct place function_line_at(const struct function *function, const struct objects *objects,
                              uint64_t address);
