/* --fail-above. A gate never passes on nothing. */
#include <math.h>

#include "ghc-perf/analysis/compare.h"
#include "ghc-perf/results/context.h"

static struct error *check_runs(const struct side *side)
{
    for (const struct pool *pool = side->pools.items; pool < side->pools.items + side->pools.count;
         pool++)
        if (pool_context(pool, KEY_FAILED_RUN))
            return error_new("%s has failed runs of %s (%s); mend that, and measure again",
                             side->name, pool->benchmark, pool_context(pool, KEY_FAILED_RUN));
    return NULL;
}

static struct error *check_row(const struct comparison *comparison, const struct compare_row *row,
                               struct strvec *tripped, const struct warner *warner)
{
    const struct judgement *judgement = &row->judgement;
    const struct metric_rule *rule = row->rule;
    if (judgement->verdict == VERDICT_ADDED || judgement->verdict == VERDICT_REMOVED)
        return error_new(
            "%s has no %s for %s; measure it on both sides",
            (judgement->verdict == VERDICT_ADDED ? comparison->sides : row->side)->name,
            rule->metric, row->benchmark);
    if (!judgement->decidable)
        return error_new(
            "%s of %s varies from run to run, so one run says nothing; measure with -r 5 or more",
            rule->metric, row->benchmark);
    bool worse = rule->info->flags & METRIC_HIGHER_IS_BETTER ? judgement->difference.estimate < 0
                                                             : judgement->difference.estimate > 0;
    if (!worse || fabs(judgement->change) <= rule->gate * (1 + 1e-9))
        return NULL;
    AUTO_FREE char *amount = isnan(judgement->change)
                                 ? xasprintf("from 0 to %g", judgement->new)
                                 : xasprintf("by %.3g%%", 100 * fabs(judgement->change));
    if (judgement->real)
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
    for (size_t i = 0; i < comparison->rows.count; i++)
        if (!isnan(comparison->rows.items[i].rule->gate))
            TRY(check_row(comparison, &comparison->rows.items[i], tripped, warner));
    return NULL;
}
