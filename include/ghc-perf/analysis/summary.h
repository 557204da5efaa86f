/* The summary of one pool: statistics of each figure over its runs, and warnings about them. */
#pragma once

#include "ghc-perf/analysis/pool.h"
#include "ghc-perf/base/strvec.h"
#include "ghc-perf/results/metric.h"
#include "ghc-perf/stats/describe.h"

struct figure {
    const char *metric; /* A derived figure has its name here. */
    struct metric_info info;
    unsigned rank; /* Orders the figures of one group in a report. */
    bool headline;
    bool derived;    /* It is a ratio of other figures. */
    double coverage; /* See pool_coverage. */
    struct description values;
    /* The only value is another tool's mean. VALUES has its deviation, and its margin or NaN. */
    bool has_own_spread;
};

/* The points of one series, from all runs that have it. */
struct series_summary {
    const char *metric;
    enum unit unit;
    size_t runs;
    struct description values;
};

/* It borrows from the pool. */
struct summary {
    const struct pool *pool;
    ARRAY(struct figure) figures; /* Headlines come first, then derived figures, then the rest. */
    ARRAY(struct series_summary) series;
    struct strvec warnings; /* Reasons not to take the figures at face value. */
};

void summary_init(struct summary *summary, const struct pool *pool);
void summary_deinit(struct summary *summary);
