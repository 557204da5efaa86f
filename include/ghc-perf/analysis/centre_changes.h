/* What differs between two profiles that were read from .prof files. */
#pragma once

#include "ghc-perf/analysis/side.h"
#include "ghc-perf/results/profile/profile.h"

/* The weight that a cost centre has by itself, in one run of each side. */
struct centre_change {
    char *name; /* Without its place, which an edit above it would change. */
    double base, new;
};

/* The cost centres of one benchmark that changed in one unit, the largest change first. */
struct centre_table {
    const struct side *side;
    const char *benchmark;
    enum weight_unit unit;
    ARRAY(struct centre_change) changes;
};

/* It borrows from the sides. All zeroes is the empty list. */
struct centre_tables {
    struct centre_table *items;
    size_t count, capacity;
};

/* Compares each side with the first. Changes that chance or rounding could make are left out. */
MUST_USE struct error *centre_tables_init(struct centre_tables *tables, const struct side *sides,
                                          size_t count);
void centre_tables_deinit(struct centre_tables *tables);
