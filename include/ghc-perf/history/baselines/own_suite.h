/*
 * Reading a commit's own suite file. If results lack a benchmark that this file has, the benchmark
 * was left out of the measurement, and was not added or removed by any commit.
 */
#pragma once

#include "ghc-perf/analysis/side.h"
#include "ghc-perf/git/repository.h"

/*
 * Calls side_expect for each benchmark that the default suite file has at the commit ID, or in the
 * checkout if ID is NULL. Benchmarks that a glob generates are not known, and a file that is
 * missing or has a mistake has no benchmarks.
 */
void side_expect_own_suite(struct side *side, const struct repository *repository, const char *id);
