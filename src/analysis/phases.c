#include "ghc-perf/analysis/phases.h"

#include "ghc-perf/results/label.h"

bool pool_has_phases(const struct pool *pool)
{
    for (size_t i = 0; i < pool->columns.count; i++)
        if (metric_is_of_a_phase(pool->columns.items[i].metric))
            return true;
    return false;
}

const struct pool *side_entry_phases(const struct side_entry *entry)
{
    for (size_t i = entry->pools.count; i-- > 0;) {
        const struct pool *pool = entry->pools.items[i];
        if (side_entry_is_current(entry, pool) && pool_has_phases(pool))
            return pool;
    }
    return NULL;
}

/* A run that lacks a phase has spent nothing on it, so the mean is taken over all runs. */
static double mean_of(const struct pool *pool, const struct column *column)
{
    double sum = 0;
    for (size_t i = 0; i < column->values.count; i++)
        sum += column->values.items[i];
    size_t runs = pool_runs(pool);
    return sum / (double)(runs > column->values.count ? runs : column->values.count);
}

/* Takes the next part off *METRIC. The caller frees it. */
static char *take_part(struct span *metric)
{
    struct span part = span_of("");
    span_split(metric, LABEL_SEPARATOR, &part);
    return label_decoded(part);
}

void phases_add(struct tally *phases, const struct pool *pool, enum phase_figure figure)
{
    for (size_t i = 0; i < pool->columns.count; i++) {
        const struct column *column = &pool->columns.items[i];
        struct span rest = span_of(column->metric);
        if (!span_eat(&rest, PATH_PHASES LABEL_SEPARATOR))
            continue;
        AUTO_FREE char *phase = take_part(&rest);
        if (rest.data && span_is(rest, figure == PHASE_TIME ? PHASE_SECONDS : PHASE_BYTES))
            tally_add(phases, span_of(phase), mean_of(pool, column));
    }
}

void phases_add_modules(struct tally *modules, const struct pool *pool, enum phase_figure figure,
                        const char *phase)
{
    const char *wanted = figure == PHASE_TIME ? MODULE_PHASE_SECONDS : MODULE_PHASE_BYTES;
    for (size_t i = 0; i < pool->columns.count; i++) {
        const struct column *column = &pool->columns.items[i];
        struct span rest = span_of(column->metric);
        if (!span_eat(&rest, PATH_MODULE_PHASES LABEL_SEPARATOR))
            continue;
        AUTO_FREE char *module = take_part(&rest);
        AUTO_FREE char *own_phase = take_part(&rest);
        if (rest.data && span_is(rest, wanted) && (!phase || equal(phase, own_phase)))
            tally_add(modules, span_of(module), mean_of(pool, column));
    }
}
