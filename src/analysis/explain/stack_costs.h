/* Reads what each stack of a profile costs, and which of the user's functions it is charged to. */
#pragma once

#include "ghc-perf/analysis/explain/evidence.h"

/* Fills in the evidence's activities, costs and tallies from its CPU profile. */
void split_by_profile(struct evidence *evidence);

/*
 * Adds the weight of those stacks of a PROFILE that pass the TEST to OWNERS, each under the name of
 * the user's function that it is charged to. Without a TEST, all pass.
 */
void charge_to_owners(struct tally *owners, const struct pool_profile *profile,
                      bool (*test)(const struct profile *, struct stack));
/* A test of whether a thread waits for the clock, for I/O or for C, and not for another thread. */
bool waits_for_the_world(const struct profile *profile, struct stack stack);
