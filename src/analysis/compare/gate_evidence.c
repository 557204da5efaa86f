/* Whether a gated figure was measured whole, on both sides, of the code that it claims to be. */
#include <math.h>

#include "analysis/compare/evidence_check.h"
#include "ghc-perf/analysis/phases.h"
#include "ghc-perf/ghc/harness/harness.h"
#include "ghc-perf/ghc/trace/timings.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/definition.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/stats/describe.h"

/* Whether every run of POOL ended as those of MODEL did, ignored failures included. */
static bool ends_like(const struct pool *pool, const struct batch *model)
{
    for (size_t i = 0; i < pool->batches.count; i++) {
        const struct batch *batch = pool->batches.items[i];
        if (!equal_or_null(batch_context(batch, KEY_IGNORED_FAILURE),
                           batch_context(model, KEY_IGNORED_FAILURE)) ||
            batch_context_count(batch, KEY_IGNORED_FAILURE) > 1)
            return false;
    }
    return true;
}

/* Accepting a change does not accept a crash, so this goes for every row. */
static void check_endings(const struct evidence_check *check, const struct compare_row *row)
{
    const struct batch *base = row->base_pool->latest;
    const struct batch *new = row->new_pool->latest;
    bool fails = pool_context(row->new_pool, KEY_IGNORED_FAILURE) != NULL;
    if (!gate_covers(check->policy, row) && !(fails && check->policy->every_row))
        return;
    if (!ends_like(row->base_pool, base) || !ends_like(row->new_pool, base))
        gate_add_obstacle(check->gate,
                          "%s has failed runs that others have not, though they were ignored",
                          row->benchmark);
    if (batch_has_context(new, KEY_DISTURBED, DISTURBED_BY_LEFTOVERS) &&
        !batch_has_context(base, KEY_DISTURBED, DISTURBED_BY_LEFTOVERS))
        gate_add_obstacle(
            check->gate,
            "%s now leaves processes running, whose work is not in its figures; make it "
            "wait for them",
            row->benchmark);
}

/* The runs that a figure is missing from may be the very ones that were slow. */
static void check_coverage(const struct evidence_check *check, const struct side *side,
                           const struct pool *pool, const struct compare_row *row)
{
    struct gate *gate = check->gate;
    const struct column *column = pool_column(pool, row->rule->metric);
    size_t count = 0;
    evidence_require_whole(check, side, row->benchmark, pool->latest);
    for (size_t i = 0; i < column->runs.count; i++)
        if (pool->batches.items[RUN_KEY_BATCH(column->runs.items[i])] == pool->latest)
            count++;
    if (batch_is_whole(pool->latest) && metric_is_of_a_run(column->metric) && count &&
        count < pool->latest->rounds && !pool_has_bare_mean(pool, column->metric))
        gate_add_obstacle(gate, "%s has %s for only %zu of the %zu runs of %s; measure it again",
                          side->name, column->metric, count, pool->latest->rounds, row->benchmark);
}

static void check_origin(const struct evidence_check *check, const struct compare_row *row)
{
    for (size_t i = 0; !check->policy->same_source && i < row->new_pool->batches.count; i++) {
        AUTO_FREE char *identity = batch_identity(row->new_pool->batches.items[i]);
        if (identity && interner_has(&check->base_batches, identity))
            gate_add_obstacle(check->gate,
                              "%s holds the baseline's own runs of %s, as in %s; measure again",
                              check->new->name, row->benchmark, check->base->name);
    }
}

/* Two commands that the user set side by side may differ at will. A suite's benchmark may not. */
static enum likeness likeness_needed(const struct evidence_check *check,
                                     const struct compare_row *row)
{
    bool of_suites = batch_context(row->base_pool->latest, KEY_SUITE_SETTINGS) &&
                     batch_context(row->new_pool->latest, KEY_SUITE_SETTINGS);
    bool lone = check->base->entries.count == 1 && check->new->entries.count == 1;
    if (check->new->of_history)
        return row->interleaved && !of_suites ? ALIKE_IN_PARAMETERS : ALIKE_IN_PROGRAM;
    if (of_suites)
        return ALIKE_IN_PROGRAM;
    return lone || row->interleaved ? ALIKE_IN_PARAMETERS : ALIKE_IN_ARGUMENTS;
}

static void check_definition(const struct evidence_check *check, const struct compare_row *row)
{
    AUTO_DEFINITION(before);
    AUTO_DEFINITION(after);
    definition_of_batch(&before, row->base_pool->latest);
    definition_of_batch(&after, row->new_pool->latest);
    AUTO_FREE char *change = definition_change(&before, &after, likeness_needed(check, row));
    /* To build the base in the new way would hide all that the change of the build does. */
    bool is_build = batch_has_context(row->new_pool->latest, KEY_SUITE_ROLE, SUITE_ROLE_BUILD);
    const char *cure = is_build && check->policy->accepting ? check->policy->accepting
                                                            : check->cure_of_unlike_sides;
    const char *owner = batch_context(row->new_pool->latest, KEY_PART_OF);
    if (change && !check->policy->allow_changed)
        gate_add_obstacle(
            check->gate,
            "%s is not the same benchmark on both sides, as %s; give --allow-changed, or %s",
            owner ? owner : row->benchmark, change, cure);
}

/* Whether both sides had GHC do the same work, as far as the timings of its phases tell. */
static void check_phases(const struct evidence_check *check, const struct compare_row *row)
{
    bool has_both = pool_context(row->base_pool, KEY_GHC_TIMINGS) &&
                    pool_context(row->new_pool, KEY_GHC_TIMINGS);
    if (!phases_are_timed_alike(row->base_pool, row->new_pool))
        gate_add_obstacle(
            check->gate, "only one side has %s with %s, which makes GHC do more work; %s",
            row->benchmark, has_both ? TO_FILE_FLAG : "--ghc-timings", check->cure_of_unlike_sides);
    AUTO_FREE char *shortfall = phases_shortfall(row->new_pool, row->base_pool);
    if (shortfall && !check->policy->allow_changed)
        gate_add_obstacle(check->gate, "in %s, %s %s; give --allow-changed, or %s",
                          check->new->name, row->new_entry->name, shortfall,
                          check->cure_of_unlike_sides);
}

/* A harness that was run again, as with --append, may no longer list the row's benchmark. */
static void check_still_listed(const struct evidence_check *check, const struct compare_row *row)
{
    const struct batch *part = row->new_pool->latest;
    const char *name = batch_context(part, KEY_PART_OF);
    const struct batch *owner = name ? side_latest_batch(check->new, name) : NULL;
    if (owner && !equal_or_null(owner->id, part->id) && batch_is_later(owner, part) &&
        !check->policy->allow_partial)
        gate_add_obstacle(check->gate,
                          "in %s, the last run of %s did not list %s, so its figures are earlier "
                          "ones; if it was removed, give --allow-partial",
                          check->new->name, name, row->benchmark);
}

/* The files of two programs may have been merged, with a benchmark of one name in each. */
static void check_one_program(const struct evidence_check *check, const struct side *side,
                              const struct pool *pool)
{
    const double most_ratio = 1.5;
    const struct column *column = pool_column(pool, METRIC_ALLOCATED);
    if (!column || !pool_context(pool, KEY_HARNESS) || pool_context(pool, KEY_PART_OF))
        return;
    struct description bytes = stats_describe(column->values.items, column->values.count);
    if (bytes.max > most_ratio * bytes.min + 2 * pools_jitter(pool, pool, METRIC_ALLOCATED))
        gate_add_obstacle(check->gate,
                          "in %s, the runs of %s allocate from %.0f to %.0f bytes, as if they were "
                          "of different programs; give the gate each file by itself",
                          side->name, pool->benchmark, bytes.min, bytes.max);
}

static void check_harness(const struct evidence_check *check, const struct compare_row *row)
{
    bool base_is_of_iteration = pool_context(row->base_pool, KEY_HARNESS) != NULL;
    bool new_is_of_iteration = pool_context(row->new_pool, KEY_HARNESS) != NULL;
    bool has_context = !pool_context(row->base_pool, KEY_FIGURES_ONLY) &&
                       !pool_context(row->new_pool, KEY_FIGURES_ONLY);
    check_still_listed(check, row);
    check_one_program(check, check->base, row->base_pool);
    check_one_program(check, check->new, row->new_pool);
    if (row->misleading)
        gate_add_obstacle(check->gate,
                          "the figures of %s are of a whole process, in which a harness ran faster "
                          "code more often; " HARNESS_CURE,
                          row->benchmark);
    else if (has_context && base_is_of_iteration != new_is_of_iteration)
        gate_add_obstacle(check->gate,
                          "one side has %s as a whole process, and the other as one iteration; %s",
                          row->benchmark, check->cure_of_unlike_sides);
}

static void check_row(const struct evidence_check *check, const struct compare_row *row)
{
    if (compare_row_is_shared(row))
        check_endings(check, row);
    if (!gate_covers(check->policy, row))
        return;
    if (!row->base_entry || !row->new_entry) {
        evidence_check_missing_benchmark(check, row);
    } else if (!compare_row_is_shared(row)) {
        evidence_check_missing_figure(check, row);
    } else {
        check_origin(check, row);
        check_definition(check, row);
        check_phases(check, row);
        check_harness(check, row);
        check_coverage(check, check->base, row->base_pool, row);
        check_coverage(check, check->new, row->new_pool, row);
    }
}

static void list_unmatched(struct interner *unmatched, const struct side *side,
                           const struct side *other)
{
    for (size_t i = 0; i < side->entries.count; i++)
        if (!side_match(other, side, &side->entries.items[i]))
            interner_add(unmatched, span_of(side_entry_benchmark(&side->entries.items[i])));
}

static void list_joined(struct interner *joined, const struct side *side)
{
    const struct batches *batches = &side->pools.batches;
    for (size_t i = 0; i < batches->count; i++)
        if (batches->items[i].is_joined_on)
            interner_add(joined, span_of(batches->items[i].benchmark));
}

/* A side that has a series of a metric lacks that figure, in some runs or in all. */
static void check_series(const struct evidence_check *check, const struct series_left_out *series)
{
    bool is_of_base = series->side == check->base;
    /* The policy is asked about the row that the figure would have had. */
    struct compare_row row = {.rule = series->rule, .info = series->rule->info};
    if (is_of_base)
        row.base_entry = series->entry;
    else
        row.new_entry = series->entry;
    if (!gate_covers(check->policy, &row) || (is_of_base && check->policy->allow_new))
        return;
    /* To measure a commit again does not help, because the new runs are pooled with the old. */
    AUTO_FREE char *cure = is_of_base && check->policy->accepting
                               ? xasprintf("give --allow-new, or %s", check->policy->accepting)
                               : xstrdup("gate on another metric, or give each run one value");
    gate_add_obstacle(check->gate,
                      "in %s, %s has a series of %s, and not one value for each run; %s",
                      series->side->name, series->entry->name, series->rule->metric, cure);
}

/* A gate never passes on nothing: each of its metrics needs a benchmark that both sides have. */
static void check_rules(const struct evidence_check *check, const struct comparison *comparison)
{
    const struct metric_rules *rules = &comparison->rules;
    AUTO(interner_deinit) struct interner compared = {0};
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct compare_row *row = &comparison->rows.items[i];
        if (check->new == row->side && compare_row_is_shared(row) && !isnan(row->rule->gate))
            interner_add(&compared, span_of(label_last_part(row->rule->metric)));
    }
    for (size_t i = 0; i < comparison->unlike_rows.count; i++) {
        const struct compare_row *row = &comparison->unlike_rows.items[i];
        if (check->new == row->side && (row->rule->named || !isnan(row->rule->gate)) &&
            gate_covers(check->policy, row))
            gate_add_obstacle(
                check->gate,
                "the sides measure the executable size of %s differently; measure both with "
                "one tool",
                row->benchmark);
    }
    for (size_t i = 0; i < rules->items.count; i++) {
        const struct metric_rule *rule = &rules->items.items[i];
        if (!isnan(rule->gate) && !interner_has(&compared, label_last_part(rule->metric)) &&
            !check->gate->obstacles.entries.count)
            gate_add_obstacle(
                check->gate,
                "%s has no %s for any benchmark that has it in %s; measure it on both sides",
                check->new->name, rule->metric, check->base->name);
    }
}

static void write_cures(struct evidence_check *check)
{
    const struct gate_policy *policy = check->policy;
    if (policy->remeasuring) {
        check->cure_of_unlike_sides =
            xasprintf("%s, or %s", policy->remeasuring, policy->accepting);
        check->cure_of_missing_base =
            xasprintf("give --allow-new, or %s", check->cure_of_unlike_sides);
        check->cure_of_missing_figure =
            xasprintf("measure it, choose others with --metric, or %s", policy->accepting);
    } else {
        check->cure_of_unlike_sides = xstrdup("measure it alike on both sides");
        check->cure_of_missing_base = xstrdup("measure it on both sides");
        check->cure_of_missing_figure = xstrdup(check->cure_of_missing_base);
    }
}

void gate_check_evidence(struct gate *gate, const struct comparison *comparison,
                         const struct side *side, const struct gate_policy *policy)
{
    struct evidence_check check = {
        .gate = gate, .policy = policy, .base = comparison->sides, .new = side};
    write_cures(&check);
    side_list_identities(check.base, &check.base_batches);
    list_unmatched(&check.unmatched_in_base, check.base, side);
    list_unmatched(&check.unmatched_in_new, side, check.base);
    list_joined(&check.joined_in_base, check.base);
    list_joined(&check.joined_in_new, side);
    for (size_t i = 0; i < comparison->series_left_out.count; i++) {
        const struct series_left_out *series = &comparison->series_left_out.items[i];
        if (series->side == check.base || series->side == side)
            check_series(&check, series);
    }
    for (size_t i = 0; i < comparison->rows.count; i++)
        if (comparison->rows.items[i].side == side)
            check_row(&check, &comparison->rows.items[i]);
    check_rules(&check, comparison);
    free(check.cure_of_unlike_sides);
    free(check.cure_of_missing_base);
    free(check.cure_of_missing_figure);
    interner_deinit(&check.base_batches);
    interner_deinit(&check.unmatched_in_base);
    interner_deinit(&check.unmatched_in_new);
    interner_deinit(&check.joined_in_base);
    interner_deinit(&check.joined_in_new);
}
