#include "ghc-perf/formats/servers/export.h"

#include "ghc-perf/ghc/harness/harness.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/declared.h"
#include "ghc-perf/results/units.h"

void exports_deinit(struct exports *exports)
{
    free(exports->items);
}

static bool is_wanted(const struct origin *origin, const char *metric,
                      const struct metric_info *info)
{
    for (size_t i = 0; i < origin->metrics.count; i++)
        if (metric_matches(metric, origin->metrics.items[i]))
            return true;
    if (origin->metrics.count || (info->flags & METRIC_HIDDEN))
        return false;
    if (origin->all)
        return true;
    /* Each module's figures would be metrics of their own on a server, which cannot drop them. */
    return (info->flags & METRIC_HEADLINE) && !metric_is_of_a_module(metric);
}

/* How many entries of a side have one benchmark's name. */
struct name_uses {
    size_t of_program, of_compiler;
};

/* The count in USES, which is by benchmark, that ENTRY belongs to. */
static size_t *count_of(struct name_uses *uses, const struct side_entry *entry)
{
    const struct batch *batch = side_entry_latest(entry)->batches.items[0];
    struct name_uses *own = &uses[batch->benchmark_id];
    return batch_is_of_compiler(batch) ? &own->of_compiler : &own->of_program;
}

/* Adds the wanted figures of ENTRY under NAME, each from the latest pool that has it. */
static void add_entry(struct exports *exports, const struct side_entry *entry, const char *name,
                      const struct origin *origin)
{
    for (size_t i = 0; i < entry->pools.count; i++) {
        const struct pool *pool = entry->pools.items[i];
        if (!pool_has_figures(pool))
            continue;
        const struct batch *batch = pool->batches.items[0];
        for (size_t j = 0; j < pool->columns.count; j++) {
            const struct column *column = &pool->columns.items[j];
            struct exported figure = {
                .benchmark = name,
                .column = column,
                .info = batch_metric_info(batch, column->metric),
                .of_compiler = batch_is_of_compiler(batch),
            };
            bool is_latest = side_entry_pool(entry, column->metric) == pool;
            if (is_latest && is_wanted(origin, column->metric, figure.info) &&
                !pool_figure_misleads(pool, column->metric))
                ARRAY_PUSH(*exports, figure);
        }
    }
}

struct error *exports_init(struct exports *exports, const struct side *side,
                           const struct origin *origin)
{
    *exports = (struct exports){0};
    AUTO_FREE struct name_uses *uses =
        xcalloc(side->results.benchmarks.entries.count, sizeof *uses);
    for (size_t i = 0; i < side->entries.count; i++)
        (*count_of(uses, &side->entries.items[i]))++;
    for (size_t i = 0; i < side->entries.count; i++) {
        const struct side_entry *entry = &side->entries.items[i];
        /*
         * On a server, the metric tells a program from its compile. So the two share the plain
         * name, and the history of one goes on unbroken when the other is first measured.
         */
        bool is_ambiguous = *count_of(uses, entry) > 1;
        const char *name = is_ambiguous ? entry->name : side_entry_latest(entry)->benchmark;
        add_entry(exports, entry, name, origin);
    }
    if (exports->count)
        return NULL;
    return error_as(ERROR_NOTHING_TO_EXPORT,
                    error_new("the results hold no such figure; choose metrics with --metric, or "
                              "--all"));
}

/* Whether some metric of ENTRY is in two pools, so that the earlier one's runs are left out. */
static bool has_superseded_runs(const struct side_entry *entry)
{
    for (size_t i = 0; i < entry->pools.count; i++) {
        const struct pool *pool = entry->pools.items[i];
        for (size_t j = 0; pool_has_figures(pool) && j < pool->columns.count; j++)
            if (side_entry_pool(entry, pool->columns.items[j].metric) != pool)
                return true;
    }
    return false;
}

void warn_of_left_out_runs(const struct side *side, const struct warner *warner)
{
    for (size_t i = 0; i < side->entries.count; i++)
        if (has_superseded_runs(&side->entries.items[i]) &&
            !pool_context(side_entry_latest(&side->entries.items[i]), KEY_PART_OF))
            warner_say(warner,
                       "%s has runs of several builds or settings, which cannot be pooled; only "
                       "the last one's go out",
                       side->entries.items[i].name);
    for (size_t i = 0; i < side->pools.count; i++) {
        const struct pool *pool = &side->pools.items[i];
        if (pool_context(pool, KEY_PART_OF))
            continue; /* Its owner gets the warnings. */
        if (pool_context(pool, KEY_PACED_BY))
            warner_say(
                warner,
                "%s uses %s, so the figures of its whole process are left out; " HARNESS_CURE,
                pool->benchmark, pool_context(pool, KEY_PACED_BY));
        const char *ignored = pool_context(pool, KEY_IGNORED_FAILURE);
        const char *failure = pool_context(pool, KEY_FAILED_RUN);
        if (ignored)
            warner_say(warner, "%s failed (%s), and its figures go out even so", pool->benchmark,
                       ignored);
        else if (failure)
            warner_say(warner, "%s has failed runs (%s), which are left out", pool->benchmark,
                       failure);
    }
}

char *exported_name(const struct exported *exported)
{
    AUTO_FREE char *metric = human_metric_apart(exported->column->metric);
    const char *stage = exported->of_compiler ? "compile_time/" : "";
    return xasprintf("%s/%s%s", exported->benchmark, stage, metric);
}

struct error *origin_machine(const struct origin *origin, const struct side *side,
                             const char **machine)
{
    if (origin->machine) {
        *machine = origin->machine;
        return NULL;
    }
    const char *found = NULL;
    for (size_t i = 0; i < side->pools.count; i++) {
        const char *host = pool_context(&side->pools.items[i], KEY_HOST);
        if (!host)
            continue;
        if (found && !equal(host, found))
            return error_new("the results are from several hosts, such as %s and %s; name the "
                             "machine with --machine",
                             found, host);
        found = host;
    }
    if (!found)
        return error_new("the results do not say which machine they are from; give --machine");
    *machine = found;
    return NULL;
}
