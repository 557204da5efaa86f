/* Figures that are one metric over another. */
#include <math.h>

#include "ghc-perf/analysis/summary.h"

#define RTS(key) PATH_RTS "//" key
#define PERF(event) PATH_PERF "//" event
#define RATIO(name, unit, above, below)                                                            \
    {name, unit, {PERF(above)}, {PERF(below)}},                                                    \
    {                                                                                              \
        name " (user)", unit, {PERF(above ":u")},                                                  \
        {                                                                                          \
            PERF(below ":u")                                                                       \
        }                                                                                          \
    }

enum { MOST_TERMS = 3 };

/* Where several rows have one name, the first that can be computed counts. */
static const struct ratio {
    const char *name;
    enum unit unit;
    const char *above[MOST_TERMS], *below[MOST_TERMS]; /* sums; only the first term must exist */
    double least; /* below this, rounding leaves too little of the denominator */
} ratios[] = {
    {"GC share",
     UNIT_FRACTION,
     {RTS("GC_cpu_seconds"), RTS("nonmoving_concurrent_cpu_seconds")},
     {RTS("total_cpu_seconds")},
     0.003},
    {"GC share",
     UNIT_FRACTION,
     {RTS("GC_cpu_seconds")},
     {RTS("mut_cpu_seconds"), RTS("GC_cpu_seconds"), RTS("init_cpu_seconds")},
     0.003},
    RATIO("IPC", UNIT_NONE, "instructions", "cycles"),
    RATIO("IPC", UNIT_NONE, "instructions", "cpu-cycles"),
    RATIO("branch miss rate", UNIT_FRACTION, "branch-misses", "branches"),
    RATIO("branch miss rate", UNIT_FRACTION, "branch-misses", "branch-instructions"),
    RATIO("cache miss rate", UNIT_FRACTION, "cache-misses", "cache-references"),
    RATIO("cache misses/insn", UNIT_FRACTION, "cache-misses", "instructions"),
    RATIO("L1d miss rate", UNIT_FRACTION, "L1-dcache-load-misses", "L1-dcache-loads"),
    RATIO("LLC miss rate", UNIT_FRACTION, "LLC-load-misses", "LLC-loads"),
    {"simulated D1 miss rate", UNIT_FRACTION, {PATH_CACHEGRIND "//D1mr"}, {PATH_CACHEGRIND "//Dr"}},
    {"simulated mispredicts", UNIT_FRACTION, {PATH_CACHEGRIND "//Bcm"}, {PATH_CACHEGRIND "//Bc"}},
    RATIO("dTLB miss rate", UNIT_FRACTION, "dTLB-load-misses", "dTLB-loads"),
};

struct sum {
    const struct column *terms[MOST_TERMS];
    size_t cursors[MOST_TERMS];
};

static struct sum sum_of(const struct pool *pool, const char *const metrics[MOST_TERMS])
{
    struct sum sum = {0};
    for (size_t i = 0; i < MOST_TERMS && metrics[i]; i++)
        sum.terms[i] = pool_column(pool, metrics[i]);
    return sum;
}

static double sum_in_run(struct sum *sum, uint64_t key)
{
    double total = 0;
    for (size_t i = 0; i < MOST_TERMS; i++)
        total += sum->terms[i] ? column_value_in_run(sum->terms[i], key, &sum->cursors[i]) : 0;
    return total;
}

static void derive(struct summary *summary, const struct ratio *ratio)
{
    struct sum above = sum_of(summary->pool, ratio->above);
    struct sum below = sum_of(summary->pool, ratio->below);
    if (!above.terms[0] || !below.terms[0])
        return;
    AUTO_FREE double *values = xcalloc(above.terms[0]->runs.count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < above.terms[0]->runs.count; i++) {
        double denominator = sum_in_run(&below, above.terms[0]->runs.items[i]);
        values[count] = sum_in_run(&above, above.terms[0]->runs.items[i]) / denominator;
        count += isfinite(values[count]) && denominator >= ratio->least;
    }
    double first = pool_coverage(summary->pool, ratio->above[0]);
    double second = pool_coverage(summary->pool, ratio->below[0]);
    if (count)
        ARRAY_PUSH(summary->figures, (struct figure){
                                         .metric = ratio->name,
                                         .info.unit = ratio->unit,
                                         .rank = (unsigned)(ratio - ratios),
                                         .headline = true,
                                         .derived = true,
                                         .coverage = first > 0 && second > 0 ? fmin(first, second)
                                                                             : fmax(first, second),
                                         .values = stats_describe(values, count),
                                     });
}

static bool has_figure(const struct summary *summary, const char *name)
{
    for (size_t i = summary->figures.count; i-- > 0 && summary->figures.items[i].derived;)
        if (equal(summary->figures.items[i].metric, name))
            return true;
    return false;
}

void summary_derive(struct summary *summary)
{
    for (size_t i = 0; i < COUNT_OF(ratios); i++)
        if (!has_figure(summary, ratios[i].name))
            derive(summary, &ratios[i]);
}
