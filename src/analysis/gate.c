/* --fail-above. A gate never passes on nothing. */
#include <math.h>

#include "ghc-perf/analysis/compare.h"
#include "ghc-perf/results/context.h"

/* A change of the mean this far beyond the gate is not let through as noise. */
#define TOO_LARGE_TO_PASS 0.5

static struct error *check_runs(const struct side *side)
{
    const struct pool *pool = side_find_current(side, pool_has_failures);
    return pool ? error_new("%s has failed runs of %s (%s); mend that, and measure again",
                            side->name, pool->benchmark, pool_context(pool, KEY_FAILED_RUN))
                : NULL;
}

static struct error *check_judgeable(const struct comparison *comparison,
                                     const struct compare_row *row)
{
    const struct judgement *judgement = &row->judgement;
    const struct metric_rule *rule = row->rule;
    if (judgement->verdict == VERDICT_ADDED || judgement->verdict == VERDICT_REMOVED)
        return error_new(
            "%s has no %s for %s; measure it on both sides",
            (judgement->verdict == VERDICT_ADDED ? comparison->sides : row->side)->name,
            rule->metric, row->benchmark);
    if (row->unlike_endings)
        return error_new("%s has failed runs that others have not, though they were ignored",
                         row->benchmark);
    if (!judgement->decidable)
        return error_new(
            "%s of %s varies from run to run, so one run says nothing; measure with -r 5 or more",
            rule->metric, row->benchmark);
    return NULL;
}

static struct error *check_row(const struct comparison *comparison, const struct compare_row *row,
                               double alpha, struct strvec *tripped, const struct warner *warner)
{
    const struct judgement *judgement = &row->judgement;
    const struct metric_rule *rule = row->rule;
    TRY(check_judgeable(comparison, row));
    double sign = row->info->flags & METRIC_HIGHER_IS_BETTER ? -1 : 1;
    bool real = judgement->real || judgement->difference.chance < alpha;
    bool above = sign * judgement->difference.estimate > 0 &&
                 !(fabs(judgement->change) <= rule->gate * (1 + 1e-9));
    if (!(real && above) && judgement->base > 0 &&
        sign * (judgement->new / judgement->base - 1) > rule->gate + TOO_LARGE_TO_PASS)
        return error_new("the mean %s of %s went from %g to %g, but the runs vary too much to "
                         "confirm it; look at them, or make more",
                         rule->metric, row->benchmark, judgement->base, judgement->new);
    if (!above)
        return NULL;
    AUTO_FREE char *amount = isnan(judgement->change)
                                 ? xasprintf("from 0 to %g", judgement->new)
                                 : xasprintf("by %.4g%%", 100 * fabs(judgement->change));
    if (real)
        strvec_adopt(tripped, xasprintf("%s of %s in %s has regressed %s, above the gate of %g%%",
                                        rule->metric, row->benchmark, row->side->name, amount,
                                        100 * rule->gate));
    else
        warner_say(warner,
                   "%s of %s is worse %s, but that may be noise, so the gate lets it pass; more "
                   "runs would tell",
                   rule->metric, row->benchmark, amount);
    return NULL;
}

static bool has_row(const struct comparison *comparison, const struct side *side,
                    const struct metric_rule *rule)
{
    for (size_t i = 0; i < comparison->rows.count; i++)
        if (comparison->rows.items[i].side == side && comparison->rows.items[i].rule == rule)
            return true;
    return false;
}

struct error *comparison_check_gates(const struct comparison *comparison, struct strvec *tripped,
                                     const struct warner *warner)
{
    for (size_t i = 0; i < comparison->rules.items.count; i++) {
        const struct metric_rule *rule = &comparison->rules.items.items[i];
        for (size_t side = 0; !isnan(rule->gate) && side < comparison->side_count; side++) {
            TRY(check_runs(&comparison->sides[side]));
            if (side && !has_row(comparison, &comparison->sides[side], rule))
                return error_new("%s has no %s; measure it on both sides",
                                 comparison->sides[side].name, rule->metric);
        }
    }
    /* Only the gated rows share its false alarms, so that what else is shown cannot change the
     * answer. */
    double gated = 0;
    for (size_t i = 0; i < comparison->rows.count; i++)
        gated += isnan(comparison->rows.items[i].rule->gate) ? 0 : 1;
    for (size_t i = 0; i < comparison->rows.count; i++)
        if (!isnan(comparison->rows.items[i].rule->gate))
            TRY(check_row(comparison, &comparison->rows.items[i], FALSE_ALARMS / gated, tripped,
                          warner));
    return NULL;
}
