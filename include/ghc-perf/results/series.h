/*
 * A series: many values of one thing within one run, over time, such as the pause of each garbage
 * collection. Its values are not runs, so they are never pooled with the figures of runs.
 */
#pragma once

#include <stdint.h>

#include "ghc-perf/results/results.h"

struct series_point {
    double seconds; /* Since the run began; NaN if the file does not say. */
    double value;
};

struct series {
    char *metric;   /* Its label, without the benchmark and the time. */
    uint32_t round; /* The run that it belongs to; 0 if the batch has no markers of rounds. */
    ARRAY(struct series_point) points; /* In order of time, or else as the file lists them. */
};

/* Adds the row of one point of the series METRIC. Its time is rounded to the microsecond. */
void series_add_point(struct results *results, const char *benchmark, const char *metric,
                      struct series_point point);
