/* Whether a gate may pass although one side lacks a benchmark or a figure. */
#include "analysis/compare/evidence_check.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/parts.h"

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

void evidence_check_missing_figure(const struct evidence_check *check,
                                   const struct compare_row *row)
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
        evidence_require_whole(check, side, entry->name, latest);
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

/* Only a harness's exit status shows that no benchmark has failed, and a file lacks that. */
static bool may_hide_failures(const struct pool *pool)
{
    if (pool_column(pool, METRIC_BENCHMARKS))
        return pool_context(pool, KEY_IGNORED_FAILURE) != NULL;
    return pool_context(pool, KEY_HARNESS) && !pool_context(pool, KEY_PART_OF);
}

/* SIDE lacks the benchmark of BATCH. Plain perf notes do not say whether it was a harness's. */
static bool may_have_failed_unseen(const struct side *side, const struct batch *batch)
{
    bool may_be_of_harness =
        batch_context(batch, KEY_HARNESS) || batch_context(batch, KEY_FIGURES_ONLY);
    return may_be_of_harness && side_find_current(side, may_hide_failures);
}

/* SIDE lacks the benchmark of BATCH. In plain perf notes, only a part's name shows its owner. */
static const char *find_owner(const struct side *side, const struct batch *batch)
{
    for (uint32_t i = 0; batch_context(batch, KEY_FIGURES_ONLY) && i < side->absences.count; i++)
        if (is_named_as_part(batch->benchmark, interner_text(&side->absent, i)))
            return interner_text(&side->absent, i);
    return batch_owner(batch);
}

/* SIDE lacks a part of OWNER. That is a true absence only if its harness ran, and to its end. */
static void check_owner(const struct evidence_check *check, const struct side *side,
                        const char *owner)
{
    const struct batch *batch = side_latest_batch(side, owner);
    if (!batch)
        return;
    if (!batch_is_whole(batch))
        evidence_require_whole(check, side, owner, batch);
    else if (!batch_column(batch, METRIC_BENCHMARKS))
        gate_add_obstacle(check->gate, "%s lacks the benchmarks that --harness gives for %s; %s",
                          side->name, owner, check->cure_of_unlike_sides);
}

void evidence_check_missing_benchmark(const struct evidence_check *check,
                                      const struct compare_row *row)
{
    const struct gate_policy *policy = check->policy;
    bool added = row->new_entry != NULL;
    const struct batch *batch = side_entry_latest(added ? row->new_entry : row->base_entry)->latest;
    const struct side *side = added ? check->base : check->new;
    /* A part is absent for the same reason as its owner, so the owner is spoken of. */
    const char *benchmark = find_owner(side, batch);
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
    else if (!added && !policy->allow_partial && may_have_failed_unseen(side, batch))
        gate_add_obstacle(check->gate,
                          "%s lacks %s, which may have failed or timed out, as a harness then "
                          "lists nothing; if it was removed, give --allow-partial",
                          side->name, row->benchmark);
    else if (absence == ABSENCE_NONE)
        interner_add(added ? &check->gate->added : &check->gate->removed, span_of(row->benchmark));
}
