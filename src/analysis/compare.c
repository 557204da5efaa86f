#include "ghc-perf/analysis/compare.h"

#include <math.h>

#include "ghc-perf/analysis/summary.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/declared.h"
#include "ghc-perf/results/lookalike.h"

/* The new side's declarations are followed, if it has any. Either pool may be NULL. */
static const struct metric_info *info_of(const struct metric_rule *rule, const struct pool *base,
                                         const struct pool *new)
{
    const struct metric_info *info =
        new ? batch_metric_info(new->batches.items[0], rule->metric) : rule->info;
    return info == rule->info && base ? batch_metric_info(base->batches.items[0], rule->metric)
                                      : info;
}

static bool ends_in(const struct pool *pool, const char *ending)
{
    for (size_t i = 0; i < pool->batches.count; i++) {
        const struct batch *batch = pool->batches.items[i];
        const char *own = batch_context(batch, KEY_IGNORED_FAILURE);
        if (!equal(own ? own : "", ending ? ending : "") ||
            batch_context_count(batch, KEY_IGNORED_FAILURE) > 1)
            return false;
    }
    return true;
}

static void add_row(struct comparison *comparison, const struct side *side,
                    const struct side_entry *first, const struct side_entry *second,
                    const struct metric_rule *rule)
{
    const struct pool *base = side_entry_pool(first, rule->metric);
    const struct pool *new = side_entry_pool(second, rule->metric);
    struct compare_row row = {(first ? first : second)->name, rule, side, info_of(rule, base, new)};
    if (base && new) {
        judgement_of_pools(&row.judgement, base, new, rule->metric);
        const char *ending = pool_context(base, KEY_IGNORED_FAILURE);
        row.interleaved = pools_are_paired(base, new);
        row.tolerance = batch_tolerance(new->batches.items[0], rule->metric);
        row.unlike_endings = !ends_in(base, ending) || !ends_in(new, ending);
        row.estimated =
            pool_coverage(base, rule->metric) > 0 || pool_coverage(new, rule->metric) > 0;
    } else {
        row.judgement = (struct judgement){pool_mean(base, rule->metric),
                                           pool_mean(new, rule->metric),
                                           NAN,
                                           NAN,
                                           NAN,
                                           NAN,
                                           {.chance = NAN},
                                           .verdict = base ? VERDICT_REMOVED : VERDICT_ADDED,
                                           .runs_needed = NAN};
    }
    ARRAY_PUSH(comparison->rows, row);
}

static int in_report_order(const void *a, const void *b)
{
    const struct metric_rule *left = ((const struct compare_row *)a)->rule;
    const struct metric_rule *right = ((const struct compare_row *)b)->rule;
    unsigned first = left->info->flags & METRIC_HEADLINE ? metric_rank(left->info) : UINT32_MAX;
    unsigned second = right->info->flags & METRIC_HEADLINE ? metric_rank(right->info) : UINT32_MAX;
    return first != second ? (first < second ? -1 : 1) : (left > right) - (left < right);
}

static bool has_row(const struct comparison *comparison, size_t start,
                    const struct metric_rule *rule)
{
    while (start < comparison->rows.count && comparison->rows.items[start].rule != rule)
        start++;
    return start < comparison->rows.count;
}

/* Either entry may be NULL. Each metric is met in every pool that has it, and added for one. */
static void add_benchmark(struct comparison *comparison, const struct side *side,
                          const struct side_entry *first, const struct side_entry *second)
{
    size_t start = comparison->rows.count;
    const struct side_entry *entries[] = {first, second};
    for (size_t which = 0; which < 2; which++) {
        for (size_t i = 0; entries[which] && i < entries[which]->pools.count; i++) {
            const struct pool *pool = entries[which]->pools.items[i];
            for (size_t j = 0; j < pool->columns.count; j++) {
                const char *metric = pool->columns.items[j].metric;
                const struct metric_rule *rule =
                    &comparison->rules.items
                         .items[interner_find(&comparison->rules.metrics, span_of(metric))];
                bool wanted =
                    rule->wanted || (comparison->by_default &&
                                     !isnan(batch_tolerance(pool->batches.items[0], metric)));
                if (wanted && side_entry_pool(entries[which], metric) == pool &&
                    !(which && side_entry_pool(first, metric) &&
                      (rule->wanted || has_row(comparison, start, rule))))
                    add_row(comparison, side, first, second, rule);
            }
        }
    }
    if (comparison->rows.count > start)
        qsort(comparison->rows.items + start, comparison->rows.count - start,
              sizeof(struct compare_row), in_report_order);
    if (first && second)
        compare_contexts(comparison->sides, first, side, second, &comparison->warnings);
}

/* There is none of a metric that is better higher for some benchmarks, and lower for others. */
static void add_means(struct comparison *comparison, const struct side *side, size_t start)
{
    size_t rules = comparison->rules.items.count;
    AUTO_FREE struct {
        double logarithms;
        size_t count, rising;
    } *sums = xcalloc(rules, sizeof *sums);
    for (const struct compare_row *row = comparison->rows.items + start;
         row < comparison->rows.items + comparison->rows.count; row++) {
        if (!(row->judgement.base > 0 && row->judgement.new > 0 && row->judgement.change > -1))
            continue;
        __auto_type sum = &sums[row->rule - comparison->rules.items.items];
        sum->logarithms += log1p(row->judgement.change);
        sum->count++;
        sum->rising += (row->info->flags & METRIC_HIGHER_IS_BETTER) != 0;
    }
    for (size_t i = 0; i < rules; i++)
        if (sums[i].count > 1 && sums[i].rising % sums[i].count == 0)
            ARRAY_PUSH(comparison->means,
                       (struct geometric_mean){&comparison->rules.items.items[i], side,
                                               sums[i].count,
                                               expm1(sums[i].logarithms / (double)sums[i].count)});
}

static void add_side(struct comparison *comparison, const struct side *side)
{
    const struct side *base = comparison->sides;
    size_t start = comparison->rows.count;
    for (size_t i = 0; i < base->entries.count; i++)
        add_benchmark(comparison, side, &base->entries.items[i],
                      side_match(side, base, &base->entries.items[i]));
    for (size_t i = 0; i < side->entries.count; i++)
        if (!side_match(base, side, &side->entries.items[i]))
            add_benchmark(comparison, side, NULL, &side->entries.items[i]);
    if (comparison->rows.count)
        add_means(comparison, side, start);
}

static bool is_shared(const struct compare_row *row)
{
    return row->judgement.verdict != VERDICT_ADDED && row->judgement.verdict != VERDICT_REMOVED;
}

/* Sizes alone must not make a verdict on a program that does not run. */
static bool has_only_failures(const struct comparison *comparison)
{
    for (const struct side *side = comparison->sides;
         side < comparison->sides + comparison->side_count; side++)
        if (side_find_current(side, pool_has_only_failures))
            return true;
    return false;
}

static double threshold_of(const struct compare_row *row, const struct compare_plan *plan)
{
    if (!isnan(row->rule->threshold) || !isnan(row->tolerance))
        return isnan(row->rule->threshold) ? row->tolerance : row->rule->threshold;
    bool drifts = plan->drift && !row->interleaved && !(row->info->flags & METRIC_STEADY);
    return drifts ? plan->drift(plan->drift_data, row->benchmark, row->rule->metric)
                  : metric_threshold(row->info);
}

static void decide(struct comparison *comparison, const struct compare_plan *plan)
{
    size_t judged = 0;
    for (size_t i = 0; i < comparison->rows.count; i++)
        judged += is_shared(&comparison->rows.items[i]);
    double alpha = FALSE_ALARMS / (double)(judged ? judged : 1);
    for (size_t i = 0; i < comparison->rows.count; i++) {
        struct compare_row *row = &comparison->rows.items[i];
        struct metric_info info = *row->info;
        if (row->estimated)
            info.flags &= ~(unsigned)METRIC_STEADY;
        if (is_shared(row))
            judgement_decide(&row->judgement, &info, threshold_of(row, plan), alpha);
        comparison->counts[row->judgement.verdict]++;
    }
    const size_t *counts = comparison->counts;
    if (counts[VERDICT_REGRESSED])
        comparison->verdict = counts[VERDICT_IMPROVED] ? VERDICT_MIXED : VERDICT_REGRESSED;
    else if (counts[VERDICT_IMPROVED] || counts[VERDICT_CHANGED])
        comparison->verdict = counts[VERDICT_IMPROVED] ? VERDICT_IMPROVED : VERDICT_CHANGED;
    else
        comparison->verdict =
            counts[VERDICT_INCONCLUSIVE] || !judged ? VERDICT_INCONCLUSIVE : VERDICT_UNCHANGED;
    if (!counts[VERDICT_REGRESSED] && has_only_failures(comparison))
        comparison->verdict = VERDICT_INCONCLUSIVE;
    if (!judged)
        strvec_add(&comparison->warnings,
                   "the sides have no benchmark and metric in common, so nothing was compared");
}

static void warn_of_lookalike(struct comparison *comparison, const struct side *one,
                              const struct side *other)
{
    const struct label_info *label = lookalike_find(&one->results, &other->results);
    AUTO_FREE char *warning = label ? lookalike_warning(label) : NULL;
    AUTO_FREE char *placed = warning ? xasprintf("%s: %s", one->name, warning) : NULL;
    if (placed)
        strvec_add(&comparison->warnings, placed);
}

struct error *comparison_init(struct comparison *comparison, const struct compare_plan *plan,
                              const struct side *sides, size_t count)
{
    *comparison = (struct comparison){
        .sides = sides, .side_count = count, .by_default = !plan->metrics.count};
    TRY(metric_rules_init(&comparison->rules, plan, sides, count));
    for (size_t i = 1; i < count; i++) {
        add_side(comparison, &sides[i]);
        warn_of_lookalike(comparison, &sides[i], sides);
        warn_of_lookalike(comparison, sides, &sides[i]);
    }
    decide(comparison, plan);
    return NULL;
}

void comparison_deinit(struct comparison *comparison)
{
    metric_rules_deinit(&comparison->rules);
    free(comparison->rows.items);
    free(comparison->means.items);
    strvec_deinit(&comparison->warnings);
}
