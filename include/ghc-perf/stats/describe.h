/* Descriptive statistics of one list of values: its centre, spread, outliers and trend. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct description {
    size_t count;
    double mean, median, min, max;
    /* The next two are 0 unless there are two values or more. */
    double deviation; /* the sample standard deviation */
    double margin;    /* half the width of the mean's 95% interval, by Student's t */
};

/* COUNT must not be 0, here and below. */
struct description stats_describe(const double *values, size_t count);
double stats_mean(const double *values, size_t count);
/* The sample standard deviation; 0 for one value. */
double stats_deviation(const double *values, size_t count);
double stats_median(const double *values, size_t count);
/* A sorted copy, for the caller to free. */
double *stats_sorted(const double *values, size_t count);

/* Counts the values that lie over ten robust deviations and 10% from the median. Among fewer than
 * five values there are none. */
size_t stats_count_outliers(const double *values, size_t count);
/*
 * Whether the values trend over time: Spearman's test at 1%, and the median of the last third at
 * least 5% from that of the first. *CHANGE is that difference, as a fraction.
 */
bool stats_drift(const double *values, size_t count, double *change);
