#include "ghc-perf/analysis/compare/judge.h"

#include <math.h>

#include "analysis/compare/observations.h"
#include "ghc-perf/ghc/rts/report.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/stats/describe.h"
#include "ghc-perf/stats/distribution.h"

/* Trimming ignores the slowest runs, which must not hide that some have become far slower. */
#define MOST_MEAN_EXCESS 0.05
/* The two changes disagree if their logarithms are this far apart, and also differ by this share of
 * the larger. */
#define LEAST_DISAGREEMENT 0.02
#define LEAST_SHARE_OF_CHANGE 0.1
/* One run settles a near-deterministic metric, so several must too, if the sides lie this far
 * apart. */
#define LEAST_STEADY_GAP 0.01
enum { RUNS_FOR_A_FIRST_INTERVAL = 5, MOST_RUNS_ADVISED = 100000 };

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[VERDICTS] = {
        [VERDICT_UNCHANGED] = "unchanged", [VERDICT_INCONCLUSIVE] = "inconclusive",
        [VERDICT_IMPROVED] = "improved",   [VERDICT_REGRESSED] = "regressed",
        [VERDICT_CHANGED] = "changed",     [VERDICT_ADDED] = "added",
        [VERDICT_REMOVED] = "removed",     [VERDICT_MIXED] = "mixed",
    };
    return names[verdict];
}

static double as_fraction(const struct judgement *judgement, const struct difference *difference,
                          double offset)
{
    double amount = difference->estimate + offset;
    if (difference->logarithmic)
        return expm1(amount);
    if (amount == 0)
        return 0;
    return judgement->base != 0 ? amount / fabs(judgement->base) : NAN;
}

/* Rounded values can differ by a whole STEP when the true ones hardly differ, however many runs
 * agree. */
static void allow_for_rounding(struct difference *difference, double step)
{
    if (difference->estimate == 0 || !(difference->margin < step))
        return;
    difference->margin = step;
    if (fabs(difference->estimate) <= 1.001 * step)
        difference->chance = 1;
}

static bool are_disjoint(struct values low, struct values high)
{
    double top = low.items[0];
    for (size_t i = 1; i < low.count; i++)
        top = fmax(top, low.items[i]);
    for (size_t i = 0; i < high.count; i++)
        if (high.items[i] <= top * (1 + LEAST_STEADY_GAP))
            return false;
    return true;
}

void judgement_init(struct judgement *judgement, struct values base, struct values new, bool paired,
                    double resolution)
{
    *judgement =
        (struct judgement){.base = stats_mean(base.items, base.count),
                           .new = stats_mean(new.items, new.count),
                           .difference = stats_difference(base, new, paired),
                           .of_means = stats_difference_of_means(base, new, paired),
                           .base_runs = base.count,
                           .new_runs = new.count,
                           .fewer_observations = base.count < new.count ? base.count : new.count,
                           .runs_needed = NAN};
    struct difference *typical = &judgement->difference;
    struct difference *means = &judgement->of_means;
    judgement->of_summaries = base.errors || new.errors;
    judgement->disjoint =
        !judgement->of_summaries && (are_disjoint(base, new) || are_disjoint(new, base));
    double relative_resolution = resolution / fmin(judgement->base, judgement->new);
    allow_for_rounding(typical, typical->logarithmic ? relative_resolution : resolution);
    allow_for_rounding(means, resolution);
    judgement->change = as_fraction(judgement, typical, 0);
    judgement->low = as_fraction(judgement, typical, -typical->margin);
    judgement->high = as_fraction(judgement, typical, typical->margin);
    judgement->mean_change = as_fraction(judgement, means, 0);
    judgement->mean_low = as_fraction(judgement, means, -means->margin);
    judgement->mean_high = as_fraction(judgement, means, means->margin);
}

/* Where the two changes agree, a second chance to pass the test would only add false alarms. */
bool judgement_means_differ(const struct judgement *judgement, double alpha)
{
    bool agree =
        judgement->mean_change >= judgement->low && judgement->mean_change <= judgement->high;
    return judgement->of_means.chance < alpha && (!agree || judgement->difference.chance < alpha);
}

bool judgement_changes_disagree(const struct judgement *judgement)
{
    double typical = log1p(judgement->change);
    double mean = log1p(judgement->mean_change);
    double least =
        fmax(LEAST_DISAGREEMENT, LEAST_SHARE_OF_CHANGE * fmax(fabs(typical), fabs(mean)));
    return judgement->by_means || fabs(typical - mean) > least;
}

bool pools_are_paired(const struct pool *base, const struct pool *new)
{
    for (size_t i = 0; i < base->batches.count && i < new->batches.count; i++) {
        const struct batch *first = base->batches.items[i];
        const struct batch *second = new->batches.items[i];
        if (!first->id || !second->id || !first->rounds || !equal(first->id, second->id))
            return false;
    }
    return base->batches.count == new->batches.count;
}

/* The step, in seconds, to which the runtime rounded the figure; 0 if it did not. */
static double resolution_of(const struct pool *pool, const char *metric)
{
    if (!starts_with(metric, PATH_RTS) || !pool_has_rounded_rts_times(pool))
        return 0;
    return rts_key_rounding(label_last_part(metric));
}

static void judge_columns(struct judgement *judgement, const struct pool *base,
                          const struct pool *new, const char *metric)
{
    const struct column *first = pool_column(base, metric);
    const struct column *second = pool_column(new, metric);
    double resolution = fmax(resolution_of(base, metric), resolution_of(new, metric));
    size_t most_pairs = pools_are_paired(base, new) ? first->values.count : 0;
    AUTO_FREE double *left = xcalloc(most_pairs, sizeof *left);
    AUTO_FREE double *right = xcalloc(most_pairs, sizeof *right);
    size_t pairs = 0;
    size_t cursor = 0;
    for (size_t i = 0; i < most_pairs; i++) {
        double partner = column_value_in_run(second, first->runs.items[i], &cursor);
        if (isnan(partner))
            continue;
        left[pairs] = first->values.items[i];
        right[pairs] = partner;
        pairs++;
    }
    if (pairs >= FEWEST_PAIRS && !pool_context(base, KEY_RUNS_ARE)) {
        judgement_init(judgement, (struct values){left, pairs}, (struct values){right, pairs}, true,
                       resolution);
        return;
    }
    AUTO(observations_deinit) struct observations before;
    AUTO(observations_deinit) struct observations after;
    observations_init(&before, base, first);
    observations_init(&after, new, second);
    judgement_init(judgement, observations_values(&before, true), observations_values(&after, true),
                   false, resolution);
    /*
     * Processes differ by more than the spread within them shows, so once there are enough runs
     * they are tested by themselves. Means that are all equal may only have been rounded so.
     */
    if (judgement->of_summaries && before.values.count >= RUNS_TO_SHOW_NOISE &&
        after.values.count >= RUNS_TO_SHOW_NOISE) {
        struct judgement of_runs;
        judgement_init(&of_runs, observations_values(&before, false),
                       observations_values(&after, false), false, resolution);
        if (of_runs.difference.error > 0)
            *judgement = of_runs;
    }
    judgement->base_runs = first->values.count;
    judgement->new_runs = second->values.count;
}

void judgement_of_pools(struct judgement *judgement, const struct pool *base,
                        const struct pool *new, const char *metric)
{
    judge_columns(judgement, base, new, metric);
    judgement->jitter = pools_jitter(base, new, metric);
}

bool judgement_is_within_jitter(const struct judgement *judgement)
{
    return judgement->jitter > 0 && fabs(judgement->new - judgement->base) <= judgement->jitter;
}

/* If the estimate stays where it is, how many runs would settle it. */
static double runs_needed(const struct judgement *judgement, double alpha)
{
    const struct difference *difference = &judgement->difference;
    if (!judgement->decidable)
        return RUNS_FOR_A_FIRST_INTERVAL;
    /* The spread within a run does not tell how much more runs would help. */
    if (judgement->of_summaries)
        return fmax(RUNS_FOR_A_FIRST_INTERVAL, 2 * (double)difference->count);
    bool beyond = !(fabs(judgement->change) <= judgement->threshold);
    double scale = difference->logarithmic ? 1 : fabs(judgement->base);
    double room = beyond ? fabs(difference->estimate)
                         : (judgement->threshold - fabs(judgement->change)) * scale;
    double ratio = normal_critical(beyond ? alpha : 0.05) * difference->error / room;
    /* The last term is what Student's wider tails cost. */
    double runs =
        ceil((double)difference->count * ratio * ratio + pow(normal_critical(alpha), 2) / 2);
    if (difference->error > 0 && runs <= MOST_RUNS_ADVISED)
        return fmax(runs, (double)difference->count + 1);
    return NAN;
}

enum verdict metric_verdict(const struct metric_info *info, bool rise)
{
    if (info->flags & METRIC_NO_DIRECTION)
        return VERDICT_CHANGED;
    bool rise_is_better = info->flags & METRIC_HIGHER_IS_BETTER;
    return rise == rise_is_better ? VERDICT_IMPROVED : VERDICT_REGRESSED;
}

void judgement_decide(struct judgement *judgement, const struct metric_info *info, double threshold,
                      double alpha)
{
    const struct difference *difference = &judgement->difference;
    bool steady = info->flags & METRIC_STEADY;
    /* A steady figure that has no interval, as after one run, is taken to be exact. */
    bool exact = steady && isnan(difference->margin);
    bool within;
    if (exact) {
        within = fabs(judgement->change) <= threshold;
        judgement->real = difference->estimate != 0;
    } else {
        within = judgement->low >= -threshold && judgement->high <= threshold;
        judgement->real = difference->chance < alpha || (steady && judgement->disjoint);
    }
    bool lopsided = fabs(judgement->mean_change) > threshold + MOST_MEAN_EXCESS;
    judgement->threshold = threshold;
    judgement->decidable = exact || !isnan(difference->margin);

    /* A change from zero is NaN. It counts, which is why these comparisons are negated. */
    bool typical_counts = judgement->real && !(fabs(judgement->change) <= threshold);
    bool means_count =
        judgement_means_differ(judgement, alpha) && !(fabs(judgement->mean_change) <= threshold);
    bool typical_rises = difference->estimate > 0;
    bool means_rise = judgement->of_means.estimate > 0;
    /* If the two point opposite ways, the worse one counts. */
    bool means_overrule =
        means_rise != typical_rises && metric_verdict(info, means_rise) == VERDICT_REGRESSED;
    judgement->by_means = means_count && (!typical_counts || means_overrule);
    judgement->rise = judgement->by_means ? means_rise : typical_rises;
    if (judgement_is_within_jitter(judgement)) {
        judgement->real = false;
        judgement->by_means = false;
        judgement->verdict = VERDICT_UNCHANGED;
    } else if (typical_counts || means_count) {
        judgement->verdict = metric_verdict(info, judgement->rise);
    } else if (within && !lopsided) {
        judgement->verdict = VERDICT_UNCHANGED;
    } else {
        judgement->verdict = VERDICT_INCONCLUSIVE;
        judgement->runs_needed = runs_needed(judgement, alpha);
    }
}
