#include "ghc-perf/stats/lower_line.h"

#include <math.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/stats/describe.h"

static double slope(const double *x, const double *y, size_t from, size_t to)
{
    return (y[to] - y[from]) / (x[to] - x[from]);
}

/* The line is the edge of the points' lower convex hull that spans the mean of X. */
double stats_lower_slope(const double *x, const double *y, size_t count)
{
    AUTO_FREE size_t *hull = xcalloc(count, sizeof *hull);
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (size && x[i] <= x[hull[size - 1]])
            continue;
        while (size >= 2 &&
               slope(x, y, hull[size - 2], hull[size - 1]) >= slope(x, y, hull[size - 1], i))
            size--;
        hull[size++] = i;
    }
    if (size < 2)
        return NAN;
    double middle = stats_mean(x, count);
    size_t end = 1;
    while (end + 1 < size && x[hull[end]] < middle)
        end++;
    return slope(x, y, hull[end - 1], hull[end]);
}
