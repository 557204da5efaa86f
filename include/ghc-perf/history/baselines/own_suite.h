/* A commit's own suite file, which tells a benchmark that is missing from one that is not there. */
#pragma once

#include "ghc-perf/analysis/side.h"
#include "ghc-perf/git/repository.h"

/*
 * Tells SIDE of the benchmarks that the default suite file has at the commit ID, or, if that is
 * NULL, in the checkout. Those of a glob are not known, and a file with a mistake has none.
 */
void side_expect_own_suite(struct side *side, const struct repository *repository, const char *id);
