#include "ghc-perf/results/estimate.h"

#include <math.h>

void results_add_estimate(struct results *results, const char *benchmark, const char *metric,
                          struct estimate estimate)
{
    results_add(results, results_label_of(results, benchmark, metric, NULL),
                number_real(estimate.mean));
    if (isnan(estimate.deviation))
        return;
    results_add(results, results_label_of(results, benchmark, metric, DEVIATION_PART),
                number_real(estimate.deviation));
    if (estimate.runs)
        results_add(results, results_label_of(results, benchmark, metric, MEAN_OF_PART),
                    number_natural(estimate.runs));
}

void results_add_bare_mean(struct results *results, const char *benchmark, const char *metric,
                           double mean, unsigned runs)
{
    results_add(results, results_label_of(results, benchmark, metric, NULL), number_real(mean));
    if (runs != 1)
        results_add(results, results_label_of(results, benchmark, metric, MEAN_OF_PART),
                    number_natural(runs));
}

double estimate_error(struct estimate estimate)
{
    return estimate.runs ? estimate.deviation / sqrt(estimate.runs) : estimate.deviation;
}
