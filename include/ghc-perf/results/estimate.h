/*
 * Figures that another tool has already averaged. Such a mean stands in the results as one run. Two
 * more rows of the same round, METRIC//deviation and METRIC//mean of, say how well it is known.
 */
#pragma once

#include "ghc-perf/results/results.h"

#define DEVIATION_PART "deviation"
#define MEAN_OF_PART "mean of"

struct estimate {
    double mean;
    /* The standard deviation of the values behind the mean, or NaN if the tool does not say. */
    double deviation;
    /*
     * How many separate processes gave those values, or 0 if they came from one or the tool does
     * not say. With 0, another run's mean is taken to vary by the whole deviation. So a tool that
     * gives only a standard error has that as its deviation, and 0 here.
     */
    unsigned runs;
};

/* Adds ESTIMATE to the open round of BENCHMARK. METRIC is encoded, and is a figure of a run. */
void results_add_estimate(struct results *results, const char *benchmark, const char *metric,
                          struct estimate estimate);
/*
 * Adds a MEAN of several runs of which the tool gives no spread, so that it cannot be judged. RUNS
 * is their number, or 0 if that is unknown. Such a mean has the row METRIC//mean of, and no
 * deviation.
 */
void results_add_bare_mean(struct results *results, const char *benchmark, const char *metric,
                           double mean, unsigned runs);
/* The standard error of the mean, which is NaN if the deviation is. */
double estimate_error(struct estimate estimate);
