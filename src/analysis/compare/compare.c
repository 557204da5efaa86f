#include "ghc-perf/analysis/compare/compare.h"

#include <math.h>

#include "analysis/compare/compare_parts.h"
#include "ghc-perf/ghc/harness/harness.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/declared.h"
#include "ghc-perf/results/label.h"

/* The new side's declarations are followed, if it has any. Either pool may be NULL. */
static const struct metric_info *info_of(const struct metric_rule *rule, const struct pool *base,
                                         const struct pool *new)
{
    const struct metric_info *info = rule->info;
    if (new)
        info = batch_metric_info(new->batches.items[0], rule->metric);
    if (info == rule->info && base)
        info = batch_metric_info(base->batches.items[0], rule->metric);
    return info;
}

/* nofib's executable size is the text column of `size`. Its own files have no executable ID. */
static bool sizes_whole_file(const struct batch *batch)
{
    return batch_context(batch, KEY_EXECUTABLE_ID) && !batch_context(batch, KEY_SIZE_OF);
}

static bool sizes_are_unlike(const struct compare_row *row)
{
    const struct batch *base = row->base_pool->latest;
    const struct batch *new = row->new_pool->latest;
    if (!equal(row->rule->metric, METRIC_EXECUTABLE_SIZE) ||
        batch_context(base, KEY_FIGURES_ONLY) || batch_context(new, KEY_FIGURES_ONLY))
        return false;
    return sizes_whole_file(base) != sizes_whole_file(new);
}

static void leave_out(struct comparison *comparison, struct compare_row row)
{
    if (!comparison->unlike_rows.count)
        strvec_add(&comparison->warnings,
                   "executable size is not compared: ghc-perf's is the length of the file, and "
                   "another tool's, such as nofib's, is that of its code alone");
    ARRAY_PUSH(comparison->unlike_rows, row);
}

static struct judgement judgement_of_one_side(const struct compare_row *row)
{
    const char *metric = row->rule->metric;
    const struct pool *pool = row->base_pool ? row->base_pool : row->new_pool;
    size_t runs = pool_column(pool, metric)->values.count;
    struct judgement judgement = {
        .base = pool_mean(row->base_pool, metric),
        .new = pool_mean(row->new_pool, metric),
        .change = NAN,
        .low = NAN,
        .high = NAN,
        .threshold = NAN,
        .difference.chance = NAN,
        .mean_change = NAN,
        .mean_low = NAN,
        .mean_high = NAN,
        .of_means.chance = NAN,
        .runs_needed = NAN,
    };
    if (row->base_pool) {
        judgement.verdict = VERDICT_REMOVED;
        judgement.base_runs = runs;
    } else {
        judgement.verdict = VERDICT_ADDED;
        judgement.new_runs = runs;
    }
    return judgement;
}

static bool is_of_compiling(const struct pool *pool)
{
    return pool && batch_stage(pool->latest) == STAGE_COMPILING;
}

static enum stage stage_of(const struct compare_row *row)
{
    if (row->info->stage != STAGE_EITHER)
        return row->info->stage;
    bool compiles = is_of_compiling(row->base_pool) || is_of_compiling(row->new_pool);
    return compiles ? STAGE_COMPILING : STAGE_RUNNING;
}

static bool has_tolerance(const struct pool *pool, const char *metric)
{
    return pool && !isnan(batch_tolerance(pool->latest, metric));
}

static bool is_wanted(const struct comparison *comparison, const struct compare_row *row)
{
    const struct metric_rule *rule = row->rule;
    /* A mean with no spread is always inconclusive, which must not spoil the whole verdict. */
    bool is_headline = (row->info->flags & METRIC_HEADLINE) &&
                       !pool_has_bare_mean(row->base_pool, rule->metric) &&
                       !pool_has_bare_mean(row->new_pool, rule->metric);
    if (rule->wanted && (!rule->by_headline || is_headline))
        return true;
    return comparison->by_default && (has_tolerance(row->base_pool, rule->metric) ||
                                      has_tolerance(row->new_pool, rule->metric));
}

static void add_row(struct comparison *comparison, const struct side *side,
                    const struct side_entry *first, const struct side_entry *second,
                    const char *metric)
{
    const struct metric_rules *rules = &comparison->rules;
    const struct metric_rule *rule =
        &rules->items.items[interner_find(&rules->metrics, span_of(metric))];
    const struct pool *base = side_entry_pool(first, metric);
    const struct pool *new = side_entry_pool(second, metric);
    struct compare_row row = {
        .benchmark = (first ? first : second)->name,
        .rule = rule,
        .side = side,
        .info = info_of(rule, base, new),
        .base_entry = first,
        .new_entry = second,
        .base_pool = base,
        .new_pool = new,
    };
    if (!is_wanted(comparison, &row))
        return;
    row.stage = stage_of(&row);
    if (!base || !new) {
        row.judgement = judgement_of_one_side(&row);
    } else if (sizes_are_unlike(&row)) {
        leave_out(comparison, row);
        return;
    } else {
        judgement_of_pools(&row.judgement, base, new, metric);
        row.rounding = pool_rounding(base, metric) + pool_rounding(new, metric);
        row.interleaved = pools_are_paired(base, new);
        row.tolerance = batch_tolerance(new->latest, metric);
        row.misleading = pool_figure_misleads(base, metric) || pool_figure_misleads(new, metric);
        row.estimated = pool_coverage(base, metric) > 0 || pool_coverage(new, metric) > 0;
    }
    ARRAY_PUSH(comparison->rows, row);
}

/* Either entry may be NULL. */
static void add_benchmark(struct comparison *comparison, const struct side *side,
                          const struct side_entry *first, const struct side_entry *second)
{
    size_t start = comparison->rows.count;
    for (uint32_t i = 0; first && i < first->metric_pools.count; i++)
        add_row(comparison, side, first, second, interner_text(&first->metrics, i));
    for (uint32_t i = 0; second && i < second->metric_pools.count; i++)
        if (!side_entry_pool(first, interner_text(&second->metrics, i)))
            add_row(comparison, side, first, second, interner_text(&second->metrics, i));
    if (comparison->rows.count > start)
        qsort(comparison->rows.items + start, comparison->rows.count - start,
              sizeof(struct compare_row), compare_rows_order);
    if (first && second)
        compare_contexts(comparison->sides, first, side, second, &comparison->warnings);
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
    comparison_add_means(comparison, side, start);
}

/* Sizes alone must not make a verdict on a program that does not run. */
static bool has_only_failures(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->side_count; i++)
        if (side_find_current(&comparison->sides[i], pool_has_only_failures))
            return true;
    return false;
}

/* The user's threshold comes first, then the suite's, then what the history shows of the noise. */
static double threshold_of(const struct compare_row *row, const struct compare_plan *plan)
{
    if (!isnan(row->rule->threshold))
        return row->rule->threshold;
    if (!isnan(row->tolerance))
        return row->tolerance;
    /* Interleaving cancels no drift between two lone runs of a harness. */
    bool is_lone_run =
        row->judgement.difference.count == 1 && !isnan(row->judgement.difference.margin);
    bool can_drift = !(row->info->flags & METRIC_STEADY) && (!row->interleaved || is_lone_run);
    if (can_drift && plan->drift)
        return plan->drift(plan->drift_data, side_entry_benchmark(row->new_entry),
                           row->rule->metric);
    double jitter = row->judgement.base > 0 ? row->info->jitter / row->judgement.base : 0;
    return fmax(metric_threshold(row->info), jitter);
}

static enum verdict overall_verdict(const struct comparison *comparison)
{
    const size_t *counts = comparison->counts;
    if (counts[VERDICT_REGRESSED])
        return counts[VERDICT_IMPROVED] ? VERDICT_MIXED : VERDICT_REGRESSED;
    if (has_only_failures(comparison))
        return VERDICT_INCONCLUSIVE;
    if (counts[VERDICT_IMPROVED])
        return VERDICT_IMPROVED;
    if (counts[VERDICT_CHANGED])
        return VERDICT_CHANGED;
    if (counts[VERDICT_UNCHANGED] && !counts[VERDICT_INCONCLUSIVE])
        return VERDICT_UNCHANGED;
    return VERDICT_INCONCLUSIVE;
}

/* Whether rounding could have made the row's change, or could hide one that counts. */
static bool is_blurred(const struct compare_row *row)
{
    const struct judgement *judgement = &row->judgement;
    return row->rounding > judgement->threshold * judgement->base &&
           fabs(judgement->new - judgement->base) <= row->rounding * (1 + 1e-9);
}

static void warn_of_old_tasty_bench(struct comparison *comparison, const struct compare_row *row)
{
    static const char warning[] =
        "before release 0.4.1, tasty-bench counts allocation in whole nurseries, which could "
        "explain a small change; with such a release, give 'bytes allocated' a threshold";
    const double most_error = 0.1;
    const struct judgement *judgement = &row->judgement;
    bool is_small_change = judgement->jitter > 0 && judgement->verdict != VERDICT_UNCHANGED &&
                           fabs(judgement->change) < most_error;
    if (is_small_change &&
        equal_or_null(pool_context(row->new_pool, KEY_HARNESS), tasty_bench_harness.name) &&
        !strvec_contains(&comparison->warnings, warning))
        strvec_add(&comparison->warnings, warning);
}

static void decide(struct comparison *comparison, const struct compare_plan *plan)
{
    size_t judged = 0;
    for (size_t i = 0; i < comparison->rows.count; i++)
        if (compare_row_is_shared(&comparison->rows.items[i]))
            judged++;
    double alpha = FALSE_ALARMS / (double)(judged ? judged : 1);
    for (size_t i = 0; i < comparison->rows.count; i++) {
        struct compare_row *row = &comparison->rows.items[i];
        struct metric_info info = *row->info;
        if (row->estimated)
            info.flags &= ~(unsigned)METRIC_STEADY;
        if (compare_row_is_shared(row))
            judgement_decide(&row->judgement, &info, threshold_of(row, plan), alpha);
        if (is_blurred(row) || row->misleading) {
            row->judgement.verdict = VERDICT_INCONCLUSIVE;
            row->judgement.runs_needed = NAN;
        }
        warn_of_old_tasty_bench(comparison, row);
        comparison->counts[row->judgement.verdict]++;
    }
    comparison->verdict = overall_verdict(comparison);
    if (!judged)
        strvec_add(&comparison->warnings,
                   "the sides have no benchmark and metric in common, so nothing was compared");
}

static void warn_of_spelling(struct comparison *comparison, const struct side *one,
                             const struct side *other)
{
    AUTO_FREE char *warning = label_spelling_warning(&one->results, &other->results, NULL);
    if (warning)
        strvec_adopt(&comparison->warnings, xasprintf("%s: %s", one->name, warning));
}

static struct error *add_heaps(struct comparison *comparison, const struct side *side)
{
    const struct side *base = comparison->sides;
    for (size_t i = 0; i < base->entries.count; i++) {
        const struct side_entry *entry = &base->entries.items[i];
        const struct batch *before = side_entry_heap_batch(entry);
        const struct batch *after =
            before ? side_entry_heap_batch(side_match(side, base, entry)) : NULL;
        if (!after)
            continue;
        AUTO(heap_difference_deinit) struct heap_difference difference;
        TRY(heap_difference_init(&difference, &base->results, before, &side->results, after));
        ARRAY_PUSH(comparison->heaps,
                   (struct compared_heap){side, entry->name, difference.classes});
        difference.classes = (struct byte_changes){0};
        if (difference.is_mixed)
            strvec_add(&comparison->warnings, MIXED_HEAPS_WARNING);
    }
    return NULL;
}

static bool goes_by_metric(const struct compare_plan *plan, const struct side *sides, size_t count)
{
    enum { MANY_BENCHMARKS = 5 };
    for (size_t i = 0; i < count && plan->layout == LAYOUT_BY_SIZE; i++)
        if (sides[i].entries.count >= MANY_BENCHMARKS)
            return true;
    return plan->layout == LAYOUT_BY_METRIC;
}

struct error *comparison_init(struct comparison *comparison, const struct compare_plan *plan,
                              const struct side *sides, size_t count)
{
    *comparison = (struct comparison){.sides = sides,
                                      .side_count = count,
                                      .by_default = !plan->metrics.count,
                                      .by_metric = goes_by_metric(plan, sides, count),
                                      .in_full = plan->all || plan->metrics.count};
    struct error *error = metric_rules_fill(&comparison->rules, plan, sides, count);
    for (size_t i = 1; !error && i < count; i++)
        error = add_heaps(comparison, &sides[i]);
    if (error) {
        comparison_deinit(comparison);
        return error;
    }
    for (size_t i = 1; i < count; i++) {
        add_side(comparison, &sides[i]);
        warn_of_spelling(comparison, &sides[i], sides);
        warn_of_spelling(comparison, sides, &sides[i]);
    }
    for (size_t i = 0; i < count; i++)
        comparison_find_series(comparison, &sides[i]);
    decide(comparison, plan);
    return NULL;
}

void comparison_deinit(struct comparison *comparison)
{
    metric_rules_deinit(&comparison->rules);
    free(comparison->rows.items);
    free(comparison->unlike_rows.items);
    free(comparison->series_left_out.items);
    for (size_t i = 0; i < comparison->means.count; i++)
        free(comparison->means.items[i].metric);
    free(comparison->means.items);
    for (size_t i = 0; i < comparison->heaps.count; i++)
        byte_changes_deinit(&comparison->heaps.items[i].classes);
    free(comparison->heaps.items);
    strvec_deinit(&comparison->warnings);
    *comparison = (struct comparison){0};
}
