#include "ghc-perf/formats/servers/export.h"

#include <errno.h>

#include "ghc-perf/base/number.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/declared.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/spreadsheet.h"
#include "ghc-perf/results/units.h"
#include "ghc-perf/stats/describe.h"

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
    /* Each module's figures would be metrics of their own on a server, which cannot drop them. */
    bool by_default = (info->flags & METRIC_HEADLINE) && !metric_is_of_a_module(metric);
    return !origin->metrics.count && !(info->flags & METRIC_HIDDEN) && (origin->all || by_default);
}

static size_t stage_of(const struct side_entry *entry)
{
    const struct batch *batch = side_entry_latest(entry)->batches.items[0];
    return 2 * (size_t)batch->benchmark_id + batch_is_of_compiler(batch);
}

/* How many entries each benchmark has, of the program and of the compiler. */
static size_t *count_stages(const struct side *side)
{
    size_t *counts = xcalloc(2 * side->results.benchmarks.entries.count, sizeof *counts);
    for (size_t i = 0; i < side->entries.count; i++)
        counts[stage_of(&side->entries.items[i])]++;
    return counts;
}

struct error *exports_init(struct exports *exports, const struct side *side,
                           const struct origin *origin)
{
    AUTO_FREE size_t *namesakes = count_stages(side);
    *exports = (struct exports){0};
    for (size_t i = 0; i < side->entries.count; i++) {
        const struct side_entry *entry = &side->entries.items[i];
        /* The metric tells the stages apart, so a series keeps its name when the other one comes.
         */
        const char *name =
            namesakes[stage_of(entry)] > 1 ? entry->name : side_entry_latest(entry)->benchmark;
        for (size_t j = 0; j < entry->pools.count; j++) {
            const struct pool *pool = entry->pools.items[j];
            if (!pool_has_figures(pool))
                continue;
            for (size_t k = 0; k < pool->columns.count; k++) {
                const struct column *column = &pool->columns.items[k];
                const struct metric_info *info =
                    batch_metric_info(pool->batches.items[0], column->metric);
                if (side_entry_pool(entry, column->metric) == pool &&
                    is_wanted(origin, column->metric, info))
                    ARRAY_PUSH(*exports, (struct exported){name, pool, column, info});
            }
        }
    }
    return exports->count ? NULL
                          : error_as(ERROR_NOTHING_TO_EXPORT,
                                     error_new("the results hold no such figure; choose metrics "
                                               "with --metric, or --all"));
}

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
        if (has_superseded_runs(&side->entries.items[i]))
            warner_say(warner,
                       "%s has runs of several builds or settings, which cannot be pooled; only "
                       "the last one's go out",
                       side->entries.items[i].name);
    for (const struct pool *pool = side->pools.items; pool < side->pools.items + side->pools.count;
         pool++)
        if (pool_context(pool, KEY_FAILED_RUN) || pool_context(pool, KEY_IGNORED_FAILURE))
            warner_say(warner,
                       pool_context(pool, KEY_IGNORED_FAILURE)
                           ? "%s failed (%s), and its figures go out even so"
                           : "%s has failed runs (%s), which are left out",
                       pool->benchmark,
                       pool_context(pool, pool_context(pool, KEY_IGNORED_FAILURE)
                                              ? KEY_IGNORED_FAILURE
                                              : KEY_FAILED_RUN));
}

char *exported_name(const struct exported *exported)
{
    AUTO_FREE char *metric = human_metric_apart(exported->column->metric);
    return xasprintf("%s/%s%s", exported->benchmark,
                     batch_is_of_compiler(exported->pool->batches.items[0]) ? "compile_time/" : "",
                     metric);
}

struct error *origin_machine(const struct origin *origin, const struct side *side,
                             const char **machine)
{
    *machine = origin->machine;
    for (size_t i = 0; !origin->machine && i < side->pools.count; i++) {
        const char *host = pool_context(&side->pools.items[i], KEY_HOST);
        if (host && *machine && !equal(host, *machine))
            return error_new("the results are from several hosts, such as %s and %s; name the "
                             "machine with --machine",
                             *machine, host);
        *machine = host ? host : *machine;
    }
    return *machine
               ? NULL
               : error_new("the results do not say which machine they are from; give --machine");
}

struct error *gipeda_export(const struct side *side, const struct origin *origin,
                            const struct warner *warner, struct strbuf *out)
{
    AUTO(exports_deinit) struct exports exports;
    char digits[NUMBER_TEXT_SIZE];
    TRY(exports_init(&exports, side, origin));
    for (const struct exported *each = exports.items; each < exports.items + exports.count;
         each++) {
        AUTO_FREE char *name = exported_name(each);
        /* As in our own CSV, what could end the cell or start a formula is percent-encoded. */
        for (const char *at = name; *at; at++)
            strbuf_printf(out,
                          spreadsheet_is_control(name, at) ||
                                  strchr(at == name ? ";\"=+-@" : ";\"", *at)
                              ? "%%%02X"
                              : "%c",
                          (unsigned char)*at);
        strbuf_printf(out, ";%s\n",
                      number_format(number_real(stats_mean(each->column->values.items,
                                                           each->column->values.count)),
                                    digits)
                          .data);
    }
    return NULL;
}
