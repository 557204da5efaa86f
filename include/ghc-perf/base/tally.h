/*
 * A tally adds up weights by name. A name is any run of bytes. Names are numbered from 0, in the
 * order in which they were first added. All zeroes is the empty tally.
 */
#pragma once

#include "ghc-perf/base/interner.h"

struct tally {
    struct interner names;
    ARRAY(double) weights; /* By the number of the name. */
};

void tally_deinit(struct tally *tally);

/* Adds WEIGHT to that of NAME, and returns the number of the name. */
uint32_t tally_add(struct tally *tally, struct span name, double weight);
double tally_sum(const struct tally *tally);
/* Returns 0 for a name that was never added. */
double tally_get(const struct tally *tally, const char *name);

/* These two return the numbers of all names, in an array that the caller frees. */
/* The heaviest comes first. Names of equal weight stay in the order in which they were added. */
uint32_t *tally_order(const struct tally *tally);
uint32_t *tally_order_by_name(const struct tally *tally);
