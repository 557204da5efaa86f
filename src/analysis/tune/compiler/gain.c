#include "analysis/tune/compiler/gain.h"

#include <math.h>

struct cost_rule {
    double least_saving; /* As a fraction. */
    /* It is added to both sides, so that a saving of a few bytes or microseconds is no gain. */
    double padding;
    double share_to_keep;
    double most_slowdown; /* The fraction by which a cure may surely make the program slower. */
};

/*
 * The runtime sees the live data only at major collections, so a small shift in those can move its
 * figure by a lot. Times are noisy, so a smaller part of a gain in them stands for the whole.
 */
static const struct cost_rule rules[COSTS] = {
    [COST_ALLOCATION] = {.least_saving = 0.1,
                         .padding = 1e5,
                         .share_to_keep = 0.9,
                         .most_slowdown = 0.05},
    [COST_LIVE_DATA] = {.least_saving = 0.4,
                        .padding = 1e6,
                        .share_to_keep = 0.9,
                        .most_slowdown = 0.25},
    [COST_TIME] = {.least_saving = 0.1, .padding = 0.002, .share_to_keep = 0.6},
};

/* Less live data counts only if the process needs at most this part of the memory that it did. */
#define MOST_MEMORY_LEFT 0.8

const struct rounds search_rounds = {.fewest = 5, .most = 20, .seconds = 3};
static const struct rounds confirming_rounds = {.fewest = 6, .most = 30, .seconds = 4};

static double gain_between(double base, double new, enum cost cost)
{
    double gain = log((base + rules[cost].padding) / (new + rules[cost].padding));
    return isfinite(gain) ? gain : 0;
}

double gain_in_memory(const struct tuned_build *base, const struct tuned_build *new, enum cost cost)
{
    if (base->failure || new->failure)
        return 0;
    double gain = gain_between(base->costs[cost], new->costs[cost], cost);
    if (cost == COST_LIVE_DATA &&
        tuned_build_peak_memory(new) > MOST_MEMORY_LEFT * tuned_build_peak_memory(base))
        return fmin(gain, 0);
    return gain;
}

static double gain_judged_in_time(const struct judgement *time)
{
    if (!(time->high < 0))
        return 0;
    return gain_between(time->base, time->base * (1 + time->change), COST_TIME);
}

double gain_in_time(const struct variant *base, const struct variant *new)
{
    struct judgement time;
    return variants_judge(base, new, METRIC_CPU, &time) ? gain_judged_in_time(&time) : 0;
}

struct error *gain_measure(struct builder *builder, struct tuned_build *base,
                           struct tuned_build *new, enum cost cost, double *gain)
{
    *gain = cost == COST_TIME ? 0 : gain_in_memory(base, new, cost);
    if (cost != COST_TIME || !new->program)
        return NULL;
    AUTO(rerun_deinit) struct rerun rerun = {0};
    TRY(builder_rerun(builder, (struct tuned_build *[]){base, new}, 2, search_rounds, &rerun));
    *gain = gain_in_time(&rerun.variants[0], &rerun.variants[1]);
    return NULL;
}

double gain_worth_having(enum cost cost)
{
    return -log(1 - rules[cost].least_saving);
}

double gain_to_keep(enum cost cost, double gain)
{
    return rules[cost].share_to_keep * gain;
}

static char *find_objection(const struct builder *builder, const struct rerun *rerun,
                            const struct confirmation *confirmation, enum cost cost)
{
    const struct variant *base = &rerun->variants[0];
    const struct variant *new = &rerun->variants[1];
    if (base->failure || new->failure)
        return xasprintf("a fresh run failed: %s", new->failure ? new->failure : base->failure);
    if (!builder->tuning->is_output_unknown && variants_check_output(base, new) == OUTPUT_DIFFERS)
        return xstrdup("the output differed in fresh runs");
    const struct judgement *saved = &confirmation->judgements[cost];
    /* The search picks what was lucky, so a time counts by the worse end of its interval. */
    double new_cost = cost == COST_TIME ? saved->base * (1 + saved->high) : saved->new;
    if (gain_between(saved->base, new_cost, cost) < gain_to_keep(cost, gain_worth_having(cost)))
        return xstrdup("fresh runs did not confirm the gain");
    const struct judgement *time = &confirmation->judgements[COST_TIME];
    double slowdown = -gain_between(time->base, time->base * (1 + time->change), COST_TIME);
    if (time->low > 0 && slowdown > log1p(rules[cost].most_slowdown)) {
        AUTO_FREE char *change = tuned_change_text(time->change);
        return xasprintf("it saves memory, but CPU time changes by %s", change);
    }
    return NULL;
}

struct error *gain_confirm(struct builder *builder, struct tuned_build *base,
                           struct tuned_build *new, enum cost cost,
                           struct confirmation *confirmation)
{
    *confirmation = (struct confirmation){0};
    AUTO_FREE char *label = tuned_build_label(new);
    warner_say(builder->request->narrator, "confirming %s", label);
    unsigned repeat = builder->request->setup.plan->repeat;
    struct rounds rounds = confirming_rounds;
    if (repeat)
        rounds = (struct rounds){.fewest = repeat, .most = repeat};
    AUTO(rerun_deinit) struct rerun rerun = {0};
    TRY(builder_rerun(builder, (struct tuned_build *[]){base, new}, 2, rounds, &rerun));
    for (enum cost each = 0; each < COSTS; each++)
        confirmation->is_judged[each] =
            variants_judge(&rerun.variants[0], &rerun.variants[1], cost_metric(each),
                           &confirmation->judgements[each]);
    struct judgement memory;
    if (variants_judge(&rerun.variants[0], &rerun.variants[1], METRIC_RESIDENT, &memory))
        confirmation->memory = memory;
    confirmation->objection = find_objection(builder, &rerun, confirmation, cost);
    return NULL;
}
