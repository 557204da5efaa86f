/*
 * Finds where a sequence of values changes its level, as a benchmark's figures do over commits.
 * docs/history.md gives the method.
 */
#pragma once

#include <stdbool.h>

#include "ghc-perf/base/memory.h"

/* The standard deviation of the values about their levels, estimated from the differences between
 * neighbours. It is NaN if there are too few values. If they are STEADY, even frequent steps are
 * not taken for noise. */
double stats_noise(const double *values, size_t count, bool steady);

struct level {
    size_t start;
    double mean;
};

struct levels {
    struct level *items;
    size_t count, capacity;
};

/* Splits the values into levels that differ by at least LEAST. NOISE must be above 0. With SPIKY, a
 * single outlier between two values that agree does not count as a level. */
void stats_find_levels(const double *values, size_t count, double noise, double least, bool spiky,
                       struct levels *levels);
