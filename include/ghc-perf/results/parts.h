/*
 * A harness, such as criterion, runs many benchmarks in one process. Each of those is filed in a
 * batch of its own, which is a part of the batch of the process and says so with KEY_PART_OF.
 */
#pragma once

#include "ghc-perf/results/batch.h"

/* In a suite, or with --name, a part is called after its owner, with this in between. */
#define PART_SEPARATOR "/"

/* Whether NAME is what a part of OWNER would be called in a suite. */
bool is_named_as_part(const char *name, const char *owner);
/* The benchmark whose command gave BATCH: the one that it is a part of, or else its own. */
const char *batch_owner(const struct batch *batch);
/*
 * Gives the parts of OWNER's last batch each context row of that batch which they lack. Whoever
 * adds context to a finished batch calls this afterwards, so that every batch tells its whole
 * story.
 */
void results_share_context(struct results *results, const char *owner);
