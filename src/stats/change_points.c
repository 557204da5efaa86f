#include "ghc-perf/stats/change_points.h"

#include <math.h>
#include <string.h>

#include "ghc-perf/stats/describe.h"

enum { FEWEST_FOR_NOISE = 5, MOST_CANDIDATES = 24 };

/* The median and the 90th percentile of the size of a standard normal variable. */
#define NORMAL_MEDIAN_SIZE 0.6745
#define NORMAL_HIGH_SIZE 1.645

double stats_noise(const double *values, size_t count, bool steady)
{
    if (count < FEWEST_FOR_NOISE)
        return NAN;
    size_t steps = count - 1;
    AUTO_FREE double *sizes = xcalloc(steps, sizeof *sizes);
    for (size_t i = 0; i < steps; i++)
        sizes[i] = fabs(values[i + 1] - values[i]);
    AUTO_FREE double *sorted = stats_sorted(sizes, steps);
    double rough = sorted[(steps - 1) / 2] / NORMAL_MEDIAN_SIZE;
    /* The median step is 0 where the values mostly repeat, and only now and then differ. */
    if (!steady)
        rough = fmax(rough, sorted[steps - 2 - steps / 10] / NORMAL_HIGH_SIZE);
    /* Steps far beyond that rough estimate are changes of level, and are left out. */
    double squares = 0;
    size_t kept = 0;
    for (; kept < steps && sorted[kept] <= 3 * rough; kept++)
        squares += sorted[kept] * sorted[kept];
    return sqrt(squares / (double)kept / 2);
}

/* The values in units of the noise, as running sums. With SPIKY, a stray value between two that
 * agree is replaced by their mean. */
static double *running_sums(const double *values, size_t count, double noise, bool spiky)
{
    double *sums = xcalloc(count + 1, sizeof *sums);
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        if (spiky && i > 0 && i + 1 < count) {
            double between = (values[i - 1] + values[i + 1]) / 2;
            if (fabs(value - between) > 3.5 * noise + 1.5 * fabs(values[i - 1] - values[i + 1]))
                value = between;
        }
        sums[i + 1] = sums[i] + (value - values[0]) / noise;
    }
    return sums;
}

struct candidate {
    size_t start;
    double before; /* The cost of the best split of the values before START. */
    double cost;   /* That, plus the cost of one level from START to the present value. */
};

/*
 * The split with the least squared error plus PENALTY for each level, by dynamic programming. Only
 * the most promising starts are kept, which makes it linear. STARTS[N] is where the last level of
 * the first N values starts.
 */
static void partition(const double *sums, size_t count, double penalty, size_t *starts)
{
    struct candidate candidates[MOST_CANDIDATES] = {{0}};
    size_t held = 1;
    for (size_t end = 1; end <= count; end++) {
        size_t best = 0;
        size_t worst = 0;
        for (size_t i = 0; i < held; i++) {
            double sum = sums[end] - sums[candidates[i].start];
            candidates[i].cost =
                candidates[i].before - sum * sum / (double)(end - candidates[i].start);
            if (candidates[i].cost < candidates[best].cost)
                best = i;
            if (candidates[i].cost >= candidates[worst].cost)
                worst = i;
        }
        starts[end] = candidates[best].start;
        struct candidate next = {end, candidates[best].cost + penalty};
        if (held < MOST_CANDIDATES)
            candidates[held++] = next;
        else
            candidates[worst] = next;
    }
}

void stats_find_levels(const double *values, size_t count, double noise, double least, bool spiky,
                       struct levels *levels)
{
    AUTO_FREE double *sums = running_sums(values, count, noise, spiky);
    AUTO_FREE size_t *starts = xcalloc(count + 1, sizeof *starts);
    AUTO_FREE size_t *ends = xcalloc(count + 1, sizeof *ends);
    /* Few values show their own noise badly, so a new level must then explain more. */
    double caution = 1 + 12 / ((double)count + 4);
    double penalty = (3 * log((double)count + 1) + 4) * caution;
    partition(sums, count, penalty, starts);
    for (size_t end = count; end; end = starts[end])
        ends[starts[end]] = end;
    *levels = (struct levels){0};
    double last = 0;
    for (size_t start = 0; start < count; start = ends[start]) {
        double mean =
            values[0] + noise * (sums[ends[start]] - sums[start]) / (double)(ends[start] - start);
        if (!start || fabs(mean - last) >= least)
            ARRAY_PUSH(*levels, (struct level){start, mean});
        last = mean;
    }
}
