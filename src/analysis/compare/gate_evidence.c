/* Whether a gated figure was measured whole, on both sides, of the code that it claims to be. */
#include <math.h>

#include "analysis/compare/gate_parts.h"
#include "ghc-perf/analysis/phases.h"
#include "ghc-perf/ghc/harness/harness.h"
#include "ghc-perf/ghc/trace/timings.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/definition.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/parts.h"

/* The check of one new side against the base. */
struct evidence_check {
    struct gate *gate;
    const struct gate_policy *policy;
    const struct side *base, *new;
    struct interner base_batches; /* Their identities. */
    /* The benchmarks of each side that have an entry which matches none of the other's. */
    struct interner unmatched_in_base, unmatched_in_new;
    /* The benchmarks of each side that have a batch which was joined on. */
    struct interner joined_in_base, joined_in_new;
    char *cure_of_unlike_sides;
    char *cure_of_missing_base;
    char *cure_of_missing_figure; /* For a figure that the new side lacks. */
};

static void require_whole(struct gate *gate, const struct side *side, const char *name,
                          const struct batch *batch, const char *cure)
{
    const char *interruption = batch_context(batch, KEY_INTERRUPTED);
    if (batch_failure(batch))
        gate_add_obstacle(gate, "%s has failed runs of %s (%s); %s", side->name, name,
                          batch_failure(batch), cure);
    else if (interruption)
        gate_add_obstacle(gate, "in %s, %s was interrupted (%s); %s", side->name, name,
                          interruption, cure);
    else if (!batch_is_whole(batch))
        gate_add_obstacle(gate, "in %s, the program of %s changed between runs; %s", side->name,
                          name, cure);
}

static bool has_good_runs(const struct batch *batch)
{
    for (size_t i = 0; i < batch->columns.count; i++)
        if (metric_is_of_a_run(batch->columns.items[i].metric))
            return true;
    return false;
}

/*
 * The batch that shows a benchmark not to be whole, or NULL. Measuring again makes up for a batch
 * that could not run at all, or was cut short; but not for a build that fails only at times.
 */
static const struct batch *find_flawed_batch(const struct side_entry *entry)
{
    for (size_t i = 0; i < entry->pools.count; i++) {
        const struct pool *pool = entry->pools.items[i];
        for (size_t j = 0; side_entry_is_current(entry, pool) && j < pool->batches.count; j++) {
            const struct batch *batch = pool->batches.items[j];
            if (batch_failure(batch) && has_good_runs(batch))
                return batch;
        }
    }
    const struct batch *latest = side_entry_latest(entry)->latest;
    return batch_is_whole(latest) ? NULL : latest;
}

static const char *cure_of_new(const struct batch *batch)
{
    if (!batch_failure(batch))
        return "measure it again";
    if (has_good_runs(batch))
        return "it fails at times, which more runs of this build do not undo, so mend it, or "
               "discard these results";
    return "mend that, and measure again";
}

static bool is_of_same_source(const struct batch *a, const struct batch *b)
{
    const char *commit = batch_context(a, KEY_SOURCE_COMMIT);
    const char *other = batch_context(b, KEY_SOURCE_COMMIT);
    return !commit || !other ||
           (equal(commit, other) && equal_or_null(batch_context(a, KEY_SOURCE_CHANGES),
                                                  batch_context(b, KEY_SOURCE_CHANGES)));
}

/* A shard names the benchmarks of the others, which must be of the same code as it is. */
static void examine_shard(struct gate *gate, const struct side *side, const struct batch *batch)
{
    for (size_t i = 0; i < batch->context.count; i++) {
        const struct context_row *row = &batch->context.items[i];
        uint32_t id = row->key == KEY_LEFT_OUT ? interner_find(&side->names, span_of(row->value))
                                               : NOT_INTERNED;
        if (id != NOT_INTERNED &&
            !is_of_same_source(batch, side_entry_latest(&side->entries.items[id])->latest)) {
            gate_add_obstacle(
                gate,
                "in %s, %s and %s were measured on different code; measure the whole suite again",
                side->name, batch->benchmark, row->value);
            return;
        }
    }
}

void gate_examine_side(struct gate *gate, const struct side *side)
{
    for (size_t i = 0; i < side->entries.count; i++) {
        const struct side_entry *entry = &side->entries.items[i];
        const struct batch *flawed = find_flawed_batch(entry);
        if (flawed)
            require_whole(gate, side, entry->name, flawed, cure_of_new(flawed));
        examine_shard(gate, side, side_entry_latest(entry)->latest);
        if (flawed && batch_failure(flawed))
            strvec_add(&gate->failures, entry->name);
    }
    for (uint32_t i = 0; i < side->absences.count; i++)
        if (side->absences.items[i] == ABSENCE_NOT_REACHED)
            gate_add_obstacle(
                gate,
                "%s is of a suite that stopped before %s; go on with 'ghc-perf suite --resume'",
                side->name, interner_text(&side->absent, i));
}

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

/* The base may be a commit of the past, which no one can mend. */
static void check_batch(const struct evidence_check *check, const struct side *side,
                        const char *name, const struct batch *batch)
{
    bool of_the_past = side == check->base && check->policy->remeasuring;
    require_whole(check->gate, side, name, batch,
                  of_the_past ? check->cure_of_missing_base : cure_of_new(batch));
}

/* The runs that a figure is missing from may be the very ones that were slow. */
static void check_coverage(const struct evidence_check *check, const struct side *side,
                           const struct pool *pool, const struct compare_row *row)
{
    struct gate *gate = check->gate;
    const struct column *column = pool_column(pool, row->rule->metric);
    size_t count = 0;
    check_batch(check, side, row->benchmark, pool->latest);
    for (size_t i = 0; i < column->runs.count; i++)
        if (pool->batches.items[RUN_KEY_BATCH(column->runs.items[i])] == pool->latest)
            count++;
    if (batch_is_whole(pool->latest) && metric_is_of_a_run(column->metric) && count &&
        count < pool->latest->rounds)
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
    if (change && !check->policy->allow_changed)
        gate_add_obstacle(
            check->gate,
            "%s is not the same benchmark on both sides, as %s; give --allow-changed, or %s",
            row->benchmark, change, cure);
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

static void check_harness(const struct evidence_check *check, const struct compare_row *row)
{
    bool base_is_of_iteration = pool_context(row->base_pool, KEY_HARNESS) != NULL;
    bool new_is_of_iteration = pool_context(row->new_pool, KEY_HARNESS) != NULL;
    bool has_context = !pool_context(row->base_pool, KEY_FIGURES_ONLY) &&
                       !pool_context(row->new_pool, KEY_FIGURES_ONLY);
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

/* Plain perf notes hold only a few figures, and another machine has other counters. */
static bool may_lack_figure(const struct evidence_check *check, const struct compare_row *row)
{
    const char *base = batch_context(side_entry_latest(row->base_entry)->latest, KEY_FIGURES_ONLY);
    const char *new = batch_context(side_entry_latest(row->new_entry)->latest, KEY_FIGURES_ONLY);
    if (row->new_pool)
        return check->policy->allow_new || base;
    return !equal(row->rule->metric, METRIC_ALLOCATED) &&
           (equal_or_null(base, FIGURES_OF_CI) || (new && !base));
}

static bool has_figures_under(const struct side_entry *entry, struct span path)
{
    for (uint32_t i = 0; i < entry->metric_pools.count; i++)
        if (span_equal(span_head(interner_span(&entry->metrics, i), path.length), path))
            return true;
    return false;
}

/* Modules come and go as benchmarks do. ENTRY is the one that lacks the row's figure. */
static bool lacks_whole_module(const struct side_entry *entry, const struct compare_row *row)
{
    const char *metric = row->rule->metric;
    struct span modules = span_of(PATH_MODULES LABEL_SEPARATOR);
    const char *end =
        metric_is_of_a_module(metric) ? strstr(metric + modules.length, LABEL_SEPARATOR) : NULL;
    return end && has_figures_under(entry, modules) &&
           !has_figures_under(entry, span_between(metric, end + strlen(LABEL_SEPARATOR)));
}

/* A phase of the compiler may go. One that is new has no base, but may cost a great deal. */
static bool lacks_harmless_phase(const struct side_entry *entry, const struct compare_row *row)
{
    const char *metric = row->rule->metric;
    const char *mark = strstr(metric, PHASES_MARK);
    bool is_costly = row->new_pool && row->judgement.new > row->info->jitter;
    return mark && !is_costly &&
           has_figures_under(entry, span_between(metric, mark + strlen(PHASES_MARK)));
}

/* Both sides have the benchmark, and one lacks the figure. */
static void check_missing_figure(const struct evidence_check *check, const struct compare_row *row)
{
    const struct side *side = row->new_pool ? check->base : check->new;
    const struct side_entry *entry = row->new_pool ? row->base_entry : row->new_entry;
    const struct batch *latest = side_entry_latest(entry)->latest;
    if (may_lack_figure(check, row) || lacks_whole_module(entry, row) ||
        lacks_harmless_phase(entry, row))
        return;
    if (batch_is_whole(latest))
        gate_add_obstacle(
            check->gate, "%s has no %s for %s; %s", side->name, row->rule->metric, row->benchmark,
            row->new_pool ? check->cure_of_missing_base : check->cure_of_missing_figure);
    else
        check_batch(check, side, entry->name, latest);
}

/* The figures that were joined on make a second entry, and the wrong one may have been matched. */
static void refuse_joined_figures(const struct evidence_check *check, const struct side *side,
                                  const char *benchmark)
{
    const char *cure = "give the gate each of the joined files by itself";
    if (side == check->base && check->policy->accepting)
        cure = check->policy->accepting;
    gate_add_obstacle(check->gate,
                      "in %s, a figure of %s comes twice in one run, as if a file without meta "
                      "rows had been joined on, so it is unclear which to compare; %s",
                      side->name, benchmark, cure);
}

/* SIDE lacks a part of OWNER. That is a true absence only if its harness ran, and to its end. */
static void check_owner(const struct evidence_check *check, const struct side *side,
                        const char *owner)
{
    uint32_t id = interner_find(&side->names, span_of(owner));
    if (id == NOT_INTERNED)
        return;
    const struct batch *batch = side_entry_latest(&side->entries.items[id])->latest;
    if (!batch_is_whole(batch))
        check_batch(check, side, owner, batch);
    else if (!batch_column(batch, METRIC_BENCHMARKS))
        gate_add_obstacle(check->gate, "%s lacks the benchmarks that --harness gives for %s; %s",
                          side->name, owner, check->cure_of_unlike_sides);
}

/* One side lacks the benchmark. That passes only if it was truly added or removed. */
static void check_missing_benchmark(const struct evidence_check *check,
                                    const struct compare_row *row)
{
    const struct gate_policy *policy = check->policy;
    bool added = row->new_entry != NULL;
    const struct batch *batch = side_entry_latest(added ? row->new_entry : row->base_entry)->latest;
    /* A part is absent for the same reason as its owner, so the owner is spoken of. */
    const char *benchmark = batch_owner(batch);
    const struct side *side = added ? check->base : check->new;
    bool is_excused = added && policy->allow_new;
    enum absence absence = is_excused ? ABSENCE_NONE : side_absence(side, benchmark);
    if (batch_context(batch, KEY_PART_OF) && !is_excused)
        check_owner(check, side, benchmark);
    if (interner_has(added ? &check->joined_in_new : &check->joined_in_base, benchmark) &&
        side_has_benchmark(side, benchmark))
        refuse_joined_figures(check, added ? check->new : check->base, benchmark);
    else if (interner_has(&check->unmatched_in_base, benchmark) &&
             interner_has(&check->unmatched_in_new, benchmark))
        gate_add_obstacle(
            check->gate,
            "%s has other commands or parameters in %s than in %s, so it cannot be matched; %s",
            benchmark, check->new->name, check->base->name, check->cure_of_unlike_sides);
    else if (absence == ABSENCE_NOT_REACHED && added)
        gate_add_obstacle(check->gate, "%s is of a suite that stopped before %s; %s", side->name,
                          benchmark, check->cure_of_unlike_sides);
    else if (absence == ABSENCE_LEFT_OUT && !policy->allow_partial)
        gate_add_obstacle(
            check->gate, "%s lacks %s, which its suite has; give --allow-partial, or %s",
            side->name, benchmark, added ? check->cure_of_unlike_sides : "measure that too");
    else if (absence == ABSENCE_NONE)
        interner_add(added ? &check->gate->added : &check->gate->removed, span_of(row->benchmark));
}

static void check_row(const struct evidence_check *check, const struct compare_row *row)
{
    if (compare_row_is_shared(row))
        check_endings(check, row);
    if (!gate_covers(check->policy, row))
        return;
    if (!row->base_entry || !row->new_entry) {
        check_missing_benchmark(check, row);
    } else if (!compare_row_is_shared(row)) {
        check_missing_figure(check, row);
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
