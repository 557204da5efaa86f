/* Whether what an earlier run of a suite measured need not be measured again. */
#pragma once

#include "ghc-perf/results/batch.h"
#include "ghc-perf/suite/suite.h"

/* Adds the files that BENCHMARK is known to write. */
void resume_list_outputs(const struct suite *suite, const struct benchmark *benchmark,
                         struct strvec *paths);
/* A hash of how BENCHMARK is measured, but for its number of runs; for the caller to free. */
char *resume_settings(const struct suite *suite, const struct benchmark *benchmark);
/* Whether it was measured whole, as we would now. REPEAT, unless 0, overrides the suite's. */
bool resume_can_keep(const struct suite *suite, const struct batch *batch, unsigned repeat);
