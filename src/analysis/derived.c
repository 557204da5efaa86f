/* Figures that are one metric over another. */
#include <math.h>

#include "ghc-perf/analysis/summary.h"

#define RTS(key) PATH_RTS "//" key
#define PERF(event) PATH_PERF "//" event
#define RATIO(name, unit, above, below)                                                            \
    {name, unit, PERF(above), NULL, PERF(below)},                                                  \
    {                                                                                              \
        name " (user)", unit, PERF(above ":u"), NULL, PERF(below ":u")                             \
    }

/* Where several rows have one name, the first that can be computed counts. */
static const struct ratio {
    const char *name;
    enum unit unit;
    const char *above, *also_above, *below;
} ratios[] = {
    {"GC share", UNIT_FRACTION, RTS("GC_cpu_seconds"), RTS("nonmoving_concurrent_cpu_seconds"),
     RTS("total_cpu_seconds")},
    RATIO("IPC", UNIT_NONE, "instructions", "cycles"),
    RATIO("IPC", UNIT_NONE, "instructions", "cpu-cycles"),
    RATIO("branch miss rate", UNIT_FRACTION, "branch-misses", "branches"),
    RATIO("branch miss rate", UNIT_FRACTION, "branch-misses", "branch-instructions"),
    RATIO("cache miss rate", UNIT_FRACTION, "cache-misses", "cache-references"),
    RATIO("cache misses/insn", UNIT_FRACTION, "cache-misses", "instructions"),
    RATIO("L1d miss rate", UNIT_FRACTION, "L1-dcache-load-misses", "L1-dcache-loads"),
    RATIO("LLC miss rate", UNIT_FRACTION, "LLC-load-misses", "LLC-loads"),
    {"simulated D1 miss rate", UNIT_FRACTION, PATH_CACHEGRIND "//D1mr", NULL,
     PATH_CACHEGRIND "//Dr"},
    {"simulated mispredicts", UNIT_FRACTION, PATH_CACHEGRIND "//Bcm", NULL, PATH_CACHEGRIND "//Bc"},
    RATIO("dTLB miss rate", UNIT_FRACTION, "dTLB-load-misses", "dTLB-loads"),
};

/* The value of run KEY, moving *CURSOR on through the column; NaN if it has none. */
static double value_in_run(const struct column *column, uint64_t key, size_t *cursor)
{
    while (*cursor < column->runs.count && column->runs.items[*cursor] < key)
        ++*cursor;
    return *cursor < column->runs.count && column->runs.items[*cursor] == key
               ? column->values.items[*cursor]
               : NAN;
}

static void derive(struct summary *summary, const struct ratio *ratio)
{
    const struct pool *pool = summary->pool;
    const struct column *above = pool_column(pool, ratio->above);
    const struct column *also = ratio->also_above ? pool_column(pool, ratio->also_above) : NULL;
    const struct column *below = pool_column(pool, ratio->below);
    if (!above || !below)
        return;
    AUTO_FREE double *values = xcalloc(above->values.count, sizeof *values);
    size_t count = 0;
    size_t at_below = 0;
    size_t at_also = 0;
    for (size_t i = 0; i < above->values.count; i++) {
        uint64_t run = above->runs.items[i];
        values[count] = (above->values.items[i] + (also ? value_in_run(also, run, &at_also) : 0)) /
                        value_in_run(below, run, &at_below);
        count += isfinite(values[count]) != 0;
    }
    double first = pool_coverage(pool, ratio->above);
    double second = pool_coverage(pool, ratio->below);
    if (count)
        ARRAY_PUSH(summary->figures, (struct figure){
                                         .metric = ratio->name,
                                         .unit = ratio->unit,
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
