/*
 * A comparison is of runs, so it leaves series out. But any figure becomes a series if it repeats
 * within one run. That must not go unnoticed.
 */
#include <math.h>

#include "analysis/compare/compare_parts.h"

static bool is_asked_for(const struct metric_rule *rule)
{
    if (rule->named || !isnan(rule->gate))
        return true;
    return rule->wanted && !(rule->info->flags & METRIC_HIDDEN);
}

static void find_in_pool(struct comparison *comparison, struct series_left_out found,
                         const struct pool *pool, struct interner *seen)
{
    const struct metric_rules *rules = &comparison->rules;
    for (size_t i = 0; i < pool->batches.count; i++) {
        const struct batch *batch = pool->batches.items[i];
        for (size_t j = 0; j < batch->series.count; j++) {
            const char *metric = batch->series.items[j].metric;
            found.rule = &rules->items.items[interner_find(&rules->metrics, span_of(metric))];
            if (!is_asked_for(found.rule) || interner_has(seen, metric))
                continue;
            interner_add(seen, span_of(metric));
            ARRAY_PUSH(comparison->series_left_out, found);
        }
    }
}

void comparison_find_series(struct comparison *comparison, const struct side *side)
{
    size_t first = comparison->series_left_out.count;
    for (size_t i = 0; i < side->entries.count; i++) {
        const struct side_entry *entry = &side->entries.items[i];
        struct series_left_out found = {.side = side, .entry = entry};
        AUTO(interner_deinit) struct interner seen = {0};
        for (size_t j = 0; j < entry->pools.count; j++)
            if (side_entry_is_current(entry, entry->pools.items[j]))
                find_in_pool(comparison, found, entry->pools.items[j], &seen);
    }

    size_t count = comparison->series_left_out.count - first;
    if (!count)
        return;
    const struct series_left_out *example = &comparison->series_left_out.items[first];
    strvec_adopt(&comparison->warnings,
                 xasprintf("%s has %zu series, whose values are not runs and are not compared, "
                           "such as %s of %s",
                           side->name, count, example->rule->metric, example->entry->name));
}
