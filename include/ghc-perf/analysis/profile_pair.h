/* The profiles of one benchmark on two sides, which count the same thing and so can be compared. */
#pragma once

#include "ghc-perf/analysis/profile_choice.h"
#include "ghc-perf/analysis/profiles.h"
#include "ghc-perf/analysis/side.h"

/* The latest profile that a side has of a benchmark. */
struct side_profile {
    const char *side_name;
    struct pool_profile entry;
    double runs; /* The profile is the sum over this many. */
};

/* It borrows from the sides. */
struct profile_pair {
    struct side_profile base, new;
};

/*
 * Fills a PAIR that starts as all zeroes. It fails unless exactly one benchmark has a profile of
 * the same kind on both sides. With no CHOICE, time goes before the other kinds.
 */
MUST_USE struct error *profile_pair_find(struct profile_pair *pair, const struct side *base,
                                         const struct side *new, enum profile_choice choice);
void profile_pair_deinit(struct profile_pair *pair);
