#include "ghc-perf/results/series.h"

#include <math.h>

void series_add_point(struct results *results, const char *benchmark, const char *metric,
                      struct series_point point)
{
    char time[NUMBER_TEXT_SIZE];
    number_format(number_real(round(point.seconds * 1e6) / 1e6), time);
    results_add(results, results_label_of(results, benchmark, metric, time),
                number_real(point.value));
}
