/* Whether a gated figure is worse by too much, or may be. */
#include <math.h>

#include "analysis/compare/gate_parts.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/stats/describe.h"

/* A change of the mean this far beyond the gate is not let through as noise. */
#define TOO_LARGE_TO_PASS 0.5
/* Nor is this gap between two runs of a harness, each of which is a mean of many iterations. */
#define TOO_WIDE_A_GAP 0.2
/* One run of a figure that varies proves nothing, but this ratio must not pass in silence. */
#define TOO_LARGE_FOR_ONE_RUN 3.0

/* A slow tail is a set of runs that each take FACTOR times the base's worst. There must be so many
 * that luck would put them all on one side with at most this CHANCE. With equal numbers of runs on
 * both sides, that takes three for a noisy figure and two for a steady one. */
struct tail_rule {
    double factor, chance;
};

static const struct tail_rule noisy_tail = {.factor = 1.5, .chance = 0.125};
static const struct tail_rule steady_tail = {.factor = 1.01, .chance = 0.25};
enum { FEWEST_RUNS_OF_A_TAIL = 2 };
/* If the runs of a steady figure lie this close together, it is a constant, and has no luck. */
#define MOST_SPREAD_OF_A_CONSTANT 0.001

/* 1 if a rise is worse, and -1 if a fall is. */
static double bad_direction(const struct compare_row *row)
{
    return row->info->flags & METRIC_HIGHER_IS_BETTER ? -1 : 1;
}

/* A small figure that varies can double by chance. So among the many rows that no one asked for by
 * name, a change that the runs cannot confirm must also be this large, in its own unit, before it
 * stops the gate. */
static double least_alarming(const struct compare_row *row)
{
    static const double by_unit[] = {
        [UNIT_COUNT] = 1e6,  [UNIT_SECONDS] = 0.25, [UNIT_MILLISECONDS] = 250,
        [UNIT_BYTES] = 16e6, [UNIT_MEBIBYTES] = 16, [UNIT_FRACTION] = 0};
    bool is_of_iteration = pool_context(row->new_pool, KEY_HARNESS) != NULL;
    bool exempt = !isnan(row->rule->gate) || (row->info->flags & METRIC_STEADY) ||
                  row->info->own_unit || is_of_iteration;
    return exempt ? 0 : by_unit[row->info->unit];
}

static bool has_slow_tail(const struct compare_row *row)
{
    bool steady = row->info->flags & METRIC_STEADY;
    const struct tail_rule *rule = steady ? &steady_tail : &noisy_tail;
    const struct column *before = pool_column(row->base_pool, row->rule->metric);
    const struct column *after = pool_column(row->new_pool, row->rule->metric);
    struct description range = stats_describe(before->values.items, before->values.count);
    double direction = bad_direction(row);
    double worst = direction > 0 ? range.max : range.min;
    double least_excess =
        fmax(least_alarming(row), fabs(worst * pow(rule->factor, direction) - worst));
    /* If nothing had changed, each of the slowest runs could as well have been on either side. */
    double chance = 1;
    size_t slow = 0;
    for (size_t i = 0; i < after->values.count; i++) {
        if (direction * (after->values.items[i] - worst) <= least_excess)
            continue;
        double left = (double)(after->values.count - slow);
        slow++;
        chance *= left / (left + (double)range.count);
    }
    bool constant = steady && range.max - range.min <= MOST_SPREAD_OF_A_CONSTANT * fabs(worst);
    return slow >= FEWEST_RUNS_OF_A_TAIL && (constant || chance <= rule->chance);
}

/* A harness's runs are costly, so there may be too few to confirm even a clear change. The more
 * there are, the less can luck keep the sides apart, and so the narrower is the gap that counts. */
static bool has_wide_gap(const struct compare_row *row, double limit)
{
    if (!pool_context(row->new_pool, KEY_HARNESS))
        return false;
    const struct column *before = pool_column(row->base_pool, row->rule->metric);
    const struct column *after = pool_column(row->new_pool, row->rule->metric);
    double worst_before = stats_describe(before->values.items, before->values.count).max;
    double best_after = stats_describe(after->values.items, after->values.count).min;
    double least_gap = TOO_WIDE_A_GAP / (double)row->judgement.fewer_observations;
    return best_after > worst_before * (1 + limit + least_gap);
}

static bool has_alarming_mean(const struct compare_row *row, double limit)
{
    const struct judgement *judgement = &row->judgement;
    double worsening = bad_direction(row) * (judgement->new - judgement->base);
    if (!(judgement->base > 0) || worsening / judgement->base <= limit)
        return false;
    bool gross =
        worsening > least_alarming(row) && worsening / judgement->base > limit + TOO_LARGE_TO_PASS;
    return gross || has_slow_tail(row);
}

/* No test can confirm a few slow runs, however slow they are. But they are not let through. */
static bool check_mean(struct gate *gate, const struct compare_row *row, double limit)
{
    const struct judgement *judgement = &row->judgement;
    if (!has_alarming_mean(row, limit) && !has_wide_gap(row, limit))
        return false;
    gate_add_obstacle(
        gate,
        "the mean %s of %s went from %g to %g, but the runs vary too much to confirm it; "
        "look at them, or make more",
        row->rule->metric, row->benchmark, judgement->base, judgement->new);
    return true;
}

static const char *how_to_repeat(const struct compare_row *row)
{
    if (pool_has_bare_mean(row->base_pool, row->rule->metric) ||
        pool_has_bare_mean(row->new_pool, row->rule->metric))
        return "the file has only its mean, with no spread, so gate on another metric";
    if (equal(row->rule->metric, METRIC_LIVE_HEAP))
        return "take several heap profiles with --append, or gate on max_bytes_used";
    if (metric_is_of_a_module(row->rule->metric))
        return "to gate the runs alone, name their metric whole";
    if (batch_has_context(row->new_pool->latest, KEY_SUITE_ROLE, SUITE_ROLE_BUILD))
        return "give the build a repeat and a prepare that cleans, or leave it out with 'suite "
               "--only'";
    return "measure with -r 5 or more";
}

static bool check_single_run(struct gate *gate, const struct compare_row *row, double limit)
{
    const struct judgement *judgement = &row->judgement;
    const char *metric = row->rule->metric;
    /* A build is made once, so where its times are only listed they must not stop the gate. */
    bool asked_for = !isnan(row->rule->gate) || (row->rule->named && row->stage == STAGE_RUNNING);
    bool alarming = bad_direction(row) * (judgement->new - judgement->base) > least_alarming(row);
    double ratio = fmax(judgement->new / judgement->base, judgement->base / judgement->new);
    if (asked_for)
        gate_add_obstacle(gate, "%s of %s varies from run to run, so one run says nothing; %s",
                          metric, row->benchmark, how_to_repeat(row));
    else if (alarming && ratio > fmax(TOO_LARGE_FOR_ONE_RUN, 1 + limit))
        gate_add_obstacle(
            gate, "%s of %s went from %.3g to %.3g, but it has too few runs to judge; %s", metric,
            row->benchmark, judgement->base, judgement->new, how_to_repeat(row));
    return asked_for;
}

/* Looks at a row that is not proven to be worse than LIMIT. Tells whether it is an obstacle. */
static bool check_unconfirmed(struct gate *gate, const struct compare_row *row, double limit)
{
    return row->judgement.decidable ? check_mean(gate, row, limit)
                                    : check_single_run(gate, row, limit);
}

static bool is_worse(const struct compare_row *row, const struct difference *difference,
                     double change, double limit)
{
    return bad_direction(row) * difference->estimate > 0 && !(fabs(change) <= limit * (1 + 1e-9));
}

/* "by 6%", for the caller to free. */
static char *amount_of(const struct judgement *judgement, bool of_means)
{
    double change = of_means ? judgement->mean_change : judgement->change;
    if (isnan(change))
        return xasprintf("from 0 to %g", judgement->new);
    return xasprintf("by %.4g%%%s", 100 * fabs(change), of_means ? " in the mean" : "");
}

static void add_regression(struct gate *gate, const struct compare_row *row, bool of_means,
                           double limit)
{
    AUTO_FREE char *amount = amount_of(&row->judgement, of_means);
    strvec_adopt(&gate->regressions,
                 xasprintf("%s of %s in %s has regressed %s, above the gate of %g%%",
                           row->rule->metric, row->benchmark, row->side->name, amount,
                           100 * limit));
}

/* --fail-above gives a limit of its own, which is not the threshold of the row's verdict. */
static void judge_by_limit(struct gate *gate, const struct compare_row *row, double alpha)
{
    const struct judgement *judgement = &row->judgement;
    double limit = row->rule->gate;
    bool typical_worse = is_worse(row, &judgement->difference, judgement->change, limit);
    bool mean_worse = is_worse(row, &judgement->of_means, judgement->mean_change, limit);
    bool typical_real = judgement->real || judgement->difference.chance < alpha;
    double beyond_limit = judgement->new - judgement->base *(1 + limit);
    if (fabs(beyond_limit) < row->rounding) {
        gate_add_obstacle(
            gate,
            "%s of %s went from %g to %g, and +RTS -S rounds it too coarsely for this "
            "gate; link the program with -eventlog",
            row->rule->metric, row->benchmark, judgement->base, judgement->new);
    } else if (judgement->decidable && typical_worse && typical_real) {
        add_regression(gate, row, false, limit);
    } else if (mean_worse && judgement_means_differ(judgement, alpha)) {
        add_regression(gate, row, true, limit);
    } else if (!check_unconfirmed(gate, row, limit) && (typical_worse || mean_worse)) {
        AUTO_FREE char *amount = amount_of(judgement, !typical_worse);
        strvec_adopt(&gate->warnings, xasprintf("%s of %s is worse %s, but that may be noise, so "
                                                "the gate lets it pass; more runs would tell",
                                                row->rule->metric, row->benchmark, amount));
    }
}

static void judge_by_verdict(struct gate *gate, const struct compare_row *row)
{
    const struct judgement *judgement = &row->judgement;
    if (judgement->verdict == VERDICT_REGRESSED)
        add_regression(gate, row, judgement->by_means, judgement->threshold);
    else
        check_unconfirmed(gate, row, judgement->threshold);
}

void gate_judge(struct gate *gate, const struct comparison *comparison,
                const struct gate_policy *policy)
{
    for (size_t side = 1; side < comparison->side_count; side++)
        gate_check_evidence(gate, comparison, &comparison->sides[side], policy);
    /* Only the gated rows share its false alarms, so that what else is shown cannot change the
     * answer. */
    double gated = 0;
    for (size_t i = 0; i < comparison->rows.count; i++)
        if (compare_row_is_shared(&comparison->rows.items[i]) &&
            !isnan(comparison->rows.items[i].rule->gate))
            gated++;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct compare_row *row = &comparison->rows.items[i];
        if (!compare_row_is_shared(row) || !gate_covers(policy, row))
            continue;
        /* The evidence has been found wanting in the first case. */
        if (row->misleading || judgement_is_within_jitter(&row->judgement))
            continue;
        if (policy->every_row)
            judge_by_verdict(gate, row);
        else
            judge_by_limit(gate, row, FALSE_ALARMS / gated);
    }
}
