#include "ghc-perf/analysis/phases.h"

#include "ghc-perf/results/label.h"

#define UP_TO_DATE "compiled no module, as if all were up to date (give GHC -fforce-recomp)"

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

bool phases_are_timed_alike(const struct pool *one, const struct pool *other)
{
    return equal_or_null(pool_context(one, KEY_GHC_TIMINGS), pool_context(other, KEY_GHC_TIMINGS));
}

static size_t count_modules(const struct pool *pool)
{
    AUTO(tally_deinit) struct tally modules = {0};
    phases_add_modules(&modules, pool, PHASE_ALLOCATION, NULL);
    return modules.weights.count;
}

/* Only GHC's exit status shows that no module failed, and only this flag that none was spared. */
static bool has_every_module(const struct pool *pool)
{
    const char *command = or_empty(pool_context(pool, KEY_COMMAND));
    bool is_forced = strstr(command, "-fforce-recomp") && !strstr(command, "-fno-force-recomp");
    return is_forced && batch_is_of_compiler(pool->latest) &&
           !pool_context(pool, KEY_IGNORED_FAILURE);
}

static bool seems_up_to_date(const struct pool *pool)
{
    return pool_has_phases(pool) && !count_modules(pool) && !has_every_module(pool);
}

static char *find_module_short_of(const struct pool *pool, const struct pool *other,
                                  const char *phase)
{
    AUTO(tally_deinit) struct tally begun = {0};
    AUTO(tally_deinit) struct tally reached = {0};
    AUTO(tally_deinit) struct tally expected = {0};
    phases_add_modules(&begun, pool, PHASE_ALLOCATION, NULL);
    phases_add_modules(&reached, pool, PHASE_ALLOCATION, phase);
    phases_add_modules(&expected, other, PHASE_ALLOCATION, phase);
    for (uint32_t i = 0; i < expected.weights.count; i++) {
        const char *module = interner_text(&expected.names, i);
        if (interner_has(&reached.names, module))
            continue;
        if (interner_has(&begun.names, module))
            return xasprintf("did not take the module %s through %s, as if its compile had failed",
                             module, phase);
        if (!has_every_module(pool))
            return xasprintf("lacks the module %s, which may have been up to date or have failed "
                             "(only a run of GHC itself with -fforce-recomp rules that out)",
                             module);
    }
    return NULL;
}

static bool spares_modules_at_times(const struct pool *pool)
{
    for (size_t i = 0; i < pool->columns.count; i++) {
        const struct column *column = &pool->columns.items[i];
        bool is_of_parsing = starts_with(column->metric, PATH_MODULE_PHASES LABEL_SEPARATOR) &&
                             span_ends(span_of(column->metric), "//Parser//" MODULE_PHASE_BYTES);
        if (is_of_parsing && column->values.count < pool_runs(pool))
            return true;
    }
    return false;
}

char *phases_shortfall(const struct pool *pool, const struct pool *other)
{
    /* Each module passes these in turn, whatever its flags of optimisation. */
    static const char *const milestones[] = {"Parser", "Desugar", "CodeGen"};
    if (spares_modules_at_times(pool))
        return xstrdup("compiled some modules in only some of its runs (give GHC -fforce-recomp)");
    if (!other || !count_modules(other))
        return NULL;
    if (!pool_has_phases(pool))
        return pool_context(pool, KEY_GHC_TIMINGS)
                   ? xstrdup("has no timings of its phases, as if its compile had failed")
                   : NULL;
    if (!count_modules(pool))
        return xstrdup(UP_TO_DATE);
    char *shortfall = NULL;
    for (size_t i = 0; !shortfall && i < COUNT_OF(milestones); i++)
        shortfall = find_module_short_of(pool, other, milestones[i]);
    return shortfall;
}

char *phases_caveat(const struct pool *pool, const struct pool *other)
{
    return seems_up_to_date(pool) ? xstrdup(UP_TO_DATE) : phases_shortfall(pool, other);
}
