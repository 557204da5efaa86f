/*
 * The independent observations that a pool has of one metric. Usually each run is one. But a run
 * may hold another tool's mean with its spread, and the runs of a batch may be the samples of a
 * single process, which together are one observation.
 */
#pragma once

#include "ghc-perf/analysis/pool.h"
#include "ghc-perf/stats/difference.h"

struct observations {
    ARRAY(double) values;
    ARRAY(double) errors; /* The standard error of each value, or 0 if it has none of its own. */
    double freedom;       /* The degrees of freedom of those errors, in all. */
};

void observations_init(struct observations *observations, const struct pool *pool,
                       const struct column *column);
void observations_deinit(struct observations *observations);
/* The result borrows from OBSERVATIONS. It has their own errors only if WITH_ERRORS is set. */
struct values observations_values(const struct observations *observations, bool with_errors);
