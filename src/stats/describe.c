#include "ghc-perf/stats/describe.h"

#include <math.h>
#include <string.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/stats/distribution.h"

/* Turns a median absolute deviation into a standard deviation, for normal data. */
#define MAD_TO_DEVIATION 1.4826

static int by_value(const void *a, const void *b)
{
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left > right) - (left < right);
}

double *stats_sorted(const double *values, size_t count)
{
    double *sorted = memcpy(xcalloc(count, sizeof *sorted), values, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, by_value);
    return sorted;
}

static double middle_of(const double *sorted, size_t count)
{
    return count % 2 ? sorted[count / 2] : sorted[count / 2 - 1] / 2 + sorted[count / 2] / 2;
}

double stats_median(const double *values, size_t count)
{
    AUTO_FREE double *sorted = stats_sorted(values, count);
    return middle_of(sorted, count);
}

double stats_mean(const double *values, size_t count)
{
    /* Summing differences from the first value keeps the mean of constant values exact. */
    long double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (long double)values[i] - values[0];
    return (double)(values[0] + sum / count);
}

double stats_deviation(const double *values, size_t count)
{
    long double mean = stats_mean(values, count);
    long double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return count > 1 ? (double)sqrtl(squares / (count - 1)) : 0;
}

struct description stats_describe(const double *values, size_t count)
{
    AUTO_FREE double *sorted = stats_sorted(values, count);
    struct description result = {
        .count = count,
        .mean = stats_mean(values, count),
        .median = middle_of(sorted, count),
        .min = sorted[0],
        .max = sorted[count - 1],
        .deviation = stats_deviation(values, count),
    };
    if (result.deviation > 0)
        result.margin =
            t_critical(0.05, (double)count - 1) * (result.deviation / sqrt((double)count));
    return result;
}

size_t stats_count_outliers(const double *values, size_t count)
{
    if (count < 5)
        return 0;
    double median = stats_median(values, count);
    AUTO_FREE double *distances = xcalloc(count, sizeof *distances);
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(values[i] - median);
    double limit = fmax(10 * MAD_TO_DEVIATION * stats_median(distances, count), 0.1 * fabs(median));
    size_t outliers = 0;
    for (size_t i = 0; i < count; i++)
        outliers += distances[i] > limit;
    return outliers;
}

/* How many sorted values lie below VALUE, or with OR_EQUAL at or below it. */
static size_t count_below(const double *sorted, size_t count, double value, bool or_equal)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (sorted[middle] < value || (or_equal && sorted[middle] == value))
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Spearman's correlation between the values and their order in time. */
static double trend_of(const double *values, size_t count)
{
    AUTO_FREE double *sorted = stats_sorted(values, count);
    double centre = ((double)count - 1) / 2;
    double product = 0;
    double rank_squares = 0;
    double time_squares = 0;
    for (size_t i = 0; i < count; i++) {
        size_t ends = count_below(sorted, count, values[i], false) +
                      count_below(sorted, count, values[i], true);
        double rank = ((double)ends - 1) / 2 - centre;
        double time = (double)i - centre;
        product += rank * time;
        rank_squares += rank * rank;
        time_squares += time * time;
    }
    return rank_squares > 0 ? product / sqrt(rank_squares * time_squares) : 0;
}

bool stats_drift(const double *values, size_t count, double *change)
{
    if (count < 8)
        return false;
    size_t third = count / 3;
    double first = stats_median(values, third);
    double last = stats_median(values + count - third, third);
    if (first <= 0 || fabs(last / first - 1) < 0.05)
        return false;
    double trend = trend_of(values, count);
    double freedom = (double)count - 2;
    if (fabs(trend) < 1 && t_two_sided(trend * sqrt(freedom / (1 - trend * trend)), freedom) > 0.01)
        return false;
    *change = last / first - 1;
    return true;
}
