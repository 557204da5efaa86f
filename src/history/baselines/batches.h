/*
 * Choosing the batches to compare. A commit may have been measured many times, alone or interleaved
 * with others, and by different suites, so it may hold many batches of one benchmark.
 */
#pragma once

#include "ghc-perf/history/baselines/set.h"

/*
 * Fills BASE_SIDE with the chosen batches of the baselines, and NEW_SIDE with those of NEW. Both
 * must hold no results yet. With ALLOW_NEW, a benchmark that no baseline measured whole is left out
 * of BASE_SIDE, and so counts as a new one.
 */
void choose_batches(const struct baseline_set *set, const struct side *new, bool allow_new,
                    struct side *base_side, struct side *new_side);
