/* Figures that are one metric over another. */
#include <math.h>

#include "analysis/summary_parts.h"

#define RTS(key) PATH_RTS "//" key
#define PERF(event) PATH_PERF "//" event

/* Gives two rows: one for the counters as they are, and one for them in user space only. */
// clang-format off
#define RATIO(name, unit, numerator, denominator)         \
    {name, unit, {PERF(numerator)}, {PERF(denominator)}}, \
    {name " (user)", unit, {PERF(numerator ":u")}, {PERF(denominator ":u")}}
// clang-format on

enum { MOST_TERMS = 3 };

/* Where several rows have one name, the first that can be computed counts. */
static const struct ratio {
    const char *name;
    enum unit unit;
    /* Each is a sum of metrics, of which only the first must exist. */
    const char *numerator[MOST_TERMS], *denominator[MOST_TERMS];
    double least_denominator; /* Below this, rounding leaves too little of it. */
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

/* A ratio is as uncertain as the less covered of its two counters. 0 stands for an exact one. */
static double coverage_of(const struct pool *pool, const struct ratio *ratio)
{
    double first = pool_coverage(pool, ratio->numerator[0]);
    double second = pool_coverage(pool, ratio->denominator[0]);
    return first > 0 && second > 0 ? fmin(first, second) : fmax(first, second);
}

static void add_ratio(struct summary *summary, const struct ratio *ratio)
{
    struct sum numerator = sum_of(summary->pool, ratio->numerator);
    struct sum denominator = sum_of(summary->pool, ratio->denominator);
    const struct column *leading = numerator.terms[0];
    if (!leading || !denominator.terms[0])
        return;
    AUTO_FREE double *values = xcalloc(leading->runs.count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < leading->runs.count; i++) {
        uint64_t run = leading->runs.items[i];
        double divisor = sum_in_run(&denominator, run);
        double value = sum_in_run(&numerator, run) / divisor;
        if (isfinite(value) && divisor >= ratio->least_denominator)
            values[count++] = value;
    }
    if (!count)
        return;
    struct figure figure = {
        .metric = ratio->name,
        .info.unit = ratio->unit,
        .rank = (unsigned)(ratio - ratios),
        .headline = true,
        .derived = true,
        .coverage = coverage_of(summary->pool, ratio),
        .values = stats_describe(values, count),
    };
    ARRAY_PUSH(summary->figures, figure);
}

static bool has_figure(const struct summary *summary, const char *name)
{
    for (size_t i = summary->figures.count; i-- > 0 && summary->figures.items[i].derived;)
        if (equal(summary->figures.items[i].metric, name))
            return true;
    return false;
}

void summary_add_ratios(struct summary *summary)
{
    for (size_t i = 0; i < COUNT_OF(ratios); i++)
        if (!has_figure(summary, ratios[i].name))
            add_ratio(summary, &ratios[i]);
}
