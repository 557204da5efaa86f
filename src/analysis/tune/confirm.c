#include "analysis/tune/confirm.h"

#include <math.h>

#include "analysis/tune/advice.h"
#include "analysis/tune/race.h"
#include "ghc-perf/base/system/signals.h"

/*
 * The figures are looked at after FEWEST_PAIRS rounds, and again after each further so many, or as
 * many as the runs that are left allow.
 */
enum { MOST_LOOKS = 3, FEWEST_FURTHER_PAIRS = 3 };

/* The chance of a false alarm at each look. Half of those would be gains, so 3% in all. */
#define ALPHA 0.02
/*
 * The defaults are called best only if the interval rules out a gain of this size, and if the
 * search could tell differences of this size apart. Otherwise it may have chosen by chance.
 */
#define LARGE_GAIN 0.05

/* The two sides of the fresh runs. */
struct pairing {
    struct variant base, new;
};

static void pairing_deinit(struct pairing *pairing)
{
    variant_deinit(&pairing->base);
    variant_deinit(&pairing->new);
}

/* Returns the number of pairs. Under two there is no interval, and so no judgement. */
static size_t judge(const struct pairing *pairing, const char *metric, double rounding,
                    struct judgement *judgement, struct rts_tuning_figure *figure)
{
    AUTO_FIGURES(before);
    AUTO_FIGURES(after);
    variant_figures(&pairing->base, metric, &before);
    variant_figures(&pairing->new, metric, &after);
    size_t pairs = before.count < after.count ? before.count : after.count;
    if (pairs < 2)
        return pairs;
    judgement_init(judgement, (struct values){before.items, pairs},
                   (struct values){after.items, pairs}, true, rounding);
    judgement_decide(judgement, metric_info(metric), LEAST_GAIN, ALPHA);
    /* With a zero among the values the interval is not of logarithms, and can pass -100%. */
    *figure = (struct rts_tuning_figure){.before = figures_median(&before),
                                         .after = figures_median(&after),
                                         .change = judgement->change < -1 ? -1 : judgement->change,
                                         .low = judgement->low < -1 ? -1 : judgement->low,
                                         .high = judgement->high};
    return pairs;
}

static enum rts_tuning_outcome outcome_of(const struct candidates *candidates,
                                          const struct judgement *judgement)
{
    const struct goal *goal = &candidates->goal;
    if (judgement->base == 0 && goal->sign > 0)
        return TUNING_DEFAULTS_ARE_BEST;
    double least_gain = goal->sign > 0 ? -judgement->high : judgement->low;
    double most_gain = goal->sign > 0 ? -judgement->low : judgement->high;
    if (judgement->verdict == VERDICT_IMPROVED && !judgement->by_means && least_gain > 0)
        return TUNING_FLAGS_HELP;
    bool search_was_precise = race_least_difference(candidates, SHORT_RACE, 1) < LARGE_GAIN;
    return most_gain < LARGE_GAIN && search_was_precise ? TUNING_DEFAULTS_ARE_BEST
                                                        : TUNING_TOO_NOISY;
}

static enum rts_tuning_output output_of(const struct pairing *pairing)
{
    if (pairing->base.output_varies)
        return TUNED_OUTPUT_VARIES;
    if (variants_check_output(&pairing->base, &pairing->new) != OUTPUT_SAME)
        return TUNED_OUTPUT_UNCHECKED;
    return *pairing->base.output ? TUNED_OUTPUT_SAME : TUNED_OUTPUT_EMPTY;
}

/* Fills in TUNING from the runs so far, and returns whether more of them could show a gain. */
static bool look(const struct candidates *candidates, const struct pairing *pairing,
                 struct rts_tuning *tuning)
{
    const struct goal *goal = &candidates->goal;
    struct judgement judgement;
    judge(pairing, METRIC_WALL, 0, &judgement, &tuning->wall);
    judge(pairing, METRIC_RESIDENT, 0, &judgement, &tuning->memory);
    tuning->output = output_of(pairing);
    tuning->rounds = judge(pairing, goal->metric, goal->rounding, &judgement, &tuning->goal);
    bool has_time = !pairing->base.met_deadline && !pairing->new.met_deadline;
    if (tuning->rounds < 2) {
        tuning->outcome = has_time ? TUNING_TOO_NOISY : TUNING_OUT_OF_TIME;
        return false;
    }
    tuning->outcome = outcome_of(candidates, &judgement);
    if (tuning->outcome == TUNING_TOO_NOISY && !has_time)
        tuning->outcome = TUNING_OUT_OF_TIME;
    return tuning->outcome != TUNING_FLAGS_HELP && has_time &&
           -goal->sign * judgement.change > LEAST_GAIN;
}

/* Such flags may only put the first collection off until after the end of this run. */
static bool fits_in_nursery(const struct candidates *candidates, const struct candidate *candidate)
{
    const struct gc_runtime *runtime = &candidates->runtime;
    return *candidate->choice.flags[GC_NURSERY] &&
           variant_median(&candidate->variant, METRIC_ALLOCATED) <
               gc_nursery_bytes(runtime, &candidate->choice);
}

/* The same holds for the longest pause, which is usually that of the last major collection. */
static bool may_defer_pauses(const struct candidates *candidates, const struct candidate *candidate)
{
    const char *majors = PATH_RTS "//num_byte_usage_samples";
    return candidates->goal.kind == GOAL_PAUSES &&
           !gc_is_nonmoving(&candidates->runtime, &candidate->choice) &&
           variant_median(&candidate->variant, majors) <
               variant_median(&candidates->all.items[0]->variant, majors);
}

struct error *confirm_candidate(struct candidates *candidates, struct candidate *candidate,
                                unsigned rounds, struct rts_tuning *tuning)
{
    const struct candidate *base = candidates->all.items[0];
    AUTO(pairing_deinit)
    struct pairing pairing = {
        .base = {.rts_flags = base->flags,
                 .memory_limit = INFINITY,
                 .has_syncs = base->variant.has_syncs},
        .new = {.rts_flags = candidate->flags,
                .timeout = candidates->timeout,
                .memory_limit = tuning->memory_limit,
                .has_syncs = candidate->variant.has_syncs},
    };
    pairing.base.output_varies = base->variant.output_varies;
    struct variant *both[] = {&pairing.base, &pairing.new};
    unsigned step = rounds ? rounds : FEWEST_PAIRS;
    struct rts_tuning result = *tuning;
    for (unsigned looks = 1; looks <= (rounds ? 1 : MOST_LOOKS); looks++) {
        warner_say(candidates->progress, "run %u, confirming %s", candidates->experiment->runs + 1,
                   candidate->flags);
        TRY(experiment_measure(candidates->experiment, both, COUNT_OF(both),
                               (struct rounds){.fewest = step, .most = step}));
        TRY(error_of_base(candidates->experiment, &pairing.base));
        drop_if_output_differs(&pairing.base, &pairing.new);
        if (pairing.new.failure) {
            candidate->variant.failure = TAKE(pairing.new.failure);
            candidate->variant.complaint = TAKE(pairing.new.complaint);
            return NULL;
        }
        candidates->runs_left -= 2 * (int)step;
        if (signals_received() || !look(candidates, &pairing, &result) ||
            candidates->runs_left < 2 * FEWEST_FURTHER_PAIRS)
            break;
        if (candidates->runs_left < 2 * (int)step)
            step = (unsigned)candidates->runs_left / 2;
    }
    *tuning = result;
    gc_choice_list(&candidate->choice, &tuning->candidate);
    if (tuning->outcome == TUNING_FLAGS_HELP) {
        tuning->with_rtsopts = gc_with_rtsopts(&candidates->runtime, &candidate->choice);
        tuning->may_defer_pauses = may_defer_pauses(candidates, candidate);
        tuning->fits_in_nursery = fits_in_nursery(candidates, candidate);
        tuning->command = command_with_flags(candidates->experiment, candidate->flags);
    }
    return NULL;
}
