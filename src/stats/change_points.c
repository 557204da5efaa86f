#include "ghc-perf/stats/change_points.h"

#include <math.h>
#include <string.h>

#include "ghc-perf/stats/describe.h"

enum { FEWEST_FOR_NOISE = 5, MOST_CANDIDATES = 24 };

double stats_noise(const double *values, size_t count, bool steady)
{
    if (count < FEWEST_FOR_NOISE)
        return NAN;
    size_t steps = count - 1;
    AUTO_FREE double *sizes = xcalloc(steps, sizeof *sizes);
    for (size_t i = 0; i < steps; i++)
        sizes[i] = fabs(values[i + 1] - values[i]);
    AUTO_FREE double *sorted = stats_sorted(sizes, steps);
    /* The upper quantile serves series that mostly repeat one value, and now and then another. */
    double rough =
        fmax(sorted[(steps - 1) / 2] / 0.6745, steady ? 0 : sorted[steps - 2 - steps / 10] / 1.645);
    double squares = 0;
    size_t kept = 0;
    for (; kept < steps && sorted[kept] <= 3 * rough; kept++)
        squares += sorted[kept] * sorted[kept];
    return sqrt(squares / (double)kept / 2);
}

/* The values in units of the noise, as running sums. */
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
    double before, cost; /* of the best split up to START, and with one level from there to now */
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
            best = candidates[i].cost < candidates[best].cost ? i : best;
            worst = candidates[i].cost >= candidates[worst].cost ? i : worst;
        }
        starts[end] = candidates[best].start;
        struct candidate next = {end, candidates[best].cost + penalty};
        candidates[held < MOST_CANDIDATES ? held++ : worst] = next;
    }
}

void stats_find_levels(const double *values, size_t count, double noise, double least, bool spiky,
                       struct levels *levels)
{
    AUTO_FREE double *sums = running_sums(values, count, noise, spiky);
    AUTO_FREE size_t *starts = xcalloc(count + 1, sizeof *starts);
    AUTO_FREE size_t *ends = xcalloc(count + 1, sizeof *ends);
    /* The last factor allows for how badly a short series shows its own noise. */
    partition(sums, count, (3 * log((double)count + 1) + 4) * (1 + 12 / ((double)count + 4)),
              starts);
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
