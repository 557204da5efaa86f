/* What the runs of one pool come to. */
#pragma once

#include "ghc-perf/analysis/pool.h"
#include "ghc-perf/base/strvec.h"
#include "ghc-perf/results/metric.h"
#include "ghc-perf/stats/describe.h"

struct figure {
    const char *metric; /* for a derived figure, its name */
    struct metric_info info;
    unsigned rank; /* its place in a report */
    bool headline, derived;
    double coverage; /* for an estimate, the least share of a run that was counted; else 0 */
    struct description values;
};

struct summary {
    const struct pool *pool;
    ARRAY(struct figure) figures; /* headlines, then derived figures, then the rest */
    struct strvec warnings;       /* reasons to doubt the figures */
};

void summary_init(struct summary *summary, const struct pool *pool);
void summary_deinit(struct summary *summary);

/* For an estimated counter, the least share of a run that was counted; else 0. */
double pool_coverage(const struct pool *pool, const char *metric);
/* Adds ratios such as the GC's share of CPU time, each taken run by run. */
void summary_derive(struct summary *summary);
void summary_find_doubts(struct summary *summary);
