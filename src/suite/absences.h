/* The rows that name the benchmarks which a suite's results lack. */
#pragma once

#include "ghc-perf/results/results.h"
#include "ghc-perf/suite/suite.h"

/*
 * Adds them to the last batch of RESULTS, so that no gate takes those benchmarks for ones that were
 * removed from the suite. SELECTED names those that were to be measured.
 */
void absences_add(struct results *results, const struct suite *suite,
                  const struct strvec *selected);
