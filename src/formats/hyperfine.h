/* What the readers of hyperfine's JSON and of its CSV share. */
#pragma once

#include "ghc-perf/results/encodings/encoding.h"

/* Our metric for the figure that hyperfine 2 calls NAME, or NULL. */
const char *hyperfine_metric(struct span name);
/* Finds what a value of METRIC that is in UNIT must be multiplied by. A count has no unit. */
MUST_USE struct error *hyperfine_scale(const char *metric, struct span unit, double *scale);
/* Adds the context row of one of --parameter-list's and its like, unless NAME is a key of ours. */
void hyperfine_add_parameter(struct results *results, const char *benchmark, const char *name,
                             const char *value);
/* Adds the mean CPU times of hyperfine 1, which has no spread for them. */
void hyperfine_add_cpu_means(struct results *results, const char *benchmark, double user,
                             double system, unsigned runs);
