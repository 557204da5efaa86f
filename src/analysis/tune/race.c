#include "analysis/tune/race.h"

#include <float.h>
#include <math.h>

#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/stats/describe.h"

enum { MOST_FINALISTS = 2 };

/* One run says little, so it takes this ratio to the best to be dropped after the first round. */
#define HOPELESS_RATIO 1.4
/* In later rounds it takes this many standard errors. */
#define CLEAR_ERRORS 1.5
/* The median distance between two normal values, in standard deviations. */
#define MEDIAN_STEP 0.954
/* Runs that copy amounts this close are taken to have collected alike. */
#define SAME_COPYING 0.01

/* A candidate in a race. */
struct lane {
    struct candidate *candidate;
    size_t figures_seen;
    double scores[LONG_RACE]; /* The logarithm of each run's figure. Lower is better. */
    unsigned count;
};

/* It holds those that are still in the race. The first is the leader. */
struct race {
    struct candidates *candidates;
    ARRAY(struct lane) lanes;
};

static void race_deinit(struct race *race)
{
    free(race->lanes.items);
}

/* The standard error of the difference between two scores, from the noise of all races so far. */
static double standard_error(const struct candidates *candidates, unsigned rounds)
{
    if (!candidates->steps.count)
        return 0;
    return figures_median(&candidates->steps) / MEDIAN_STEP * sqrt(2.0 / rounds);
}

double race_least_difference(const struct candidates *candidates, unsigned rounds, double errors)
{
    return fmax(LEAST_GAIN, errors * standard_error(candidates, rounds));
}

/* A disturbance only ever makes a run worse, so the worst run is left out. */
static double score_of(const struct lane *lane)
{
    AUTO_FREE double *sorted = stats_sorted(lane->scores, lane->count);
    return stats_mean(sorted, lane->count > 1 ? lane->count - 1 : 1);
}

static void add_lane(struct race *race, struct candidate *candidate)
{
    AUTO_FIGURES(figures);
    variant_figures(&candidate->variant, race->candidates->goal.metric, &figures);
    ARRAY_PUSH(race->lanes, (struct lane){.candidate = candidate, .figures_seen = figures.count});
}

static void remove_lane(struct race *race, size_t index)
{
    struct lane *lanes = race->lanes.items;
    memmove(&lanes[index], &lanes[index + 1], (--race->lanes.count - index) * sizeof *lanes);
}

/* Takes the figure of the lane's latest run, if that gave one. */
static void take_score(struct candidates *candidates, struct lane *lane)
{
    const struct goal *goal = &candidates->goal;
    struct variant *variant = &lane->candidate->variant;
    AUTO_FIGURES(figures);
    variant_figures(variant, goal->metric, &figures);
    if (variant->met_deadline)
        candidates->lacked_time = true;
    else if (!figures.count && !variant->failure)
        variant->failure = xstrdup("its run did not give the metric");
    if (figures.count == lane->figures_seen)
        return;
    lane->figures_seen = figures.count;
    double least = fmax(goal->rounding / 2, FLT_MIN);
    double figure = figures.items[figures.count - 1];
    if (candidates->discounts_queue)
        figure *= 1 - variant->queued_share;
    double score = goal->sign * log(fmax(figure, least));
    if (lane->count)
        ARRAY_PUSH(candidates->steps, fabs(score - lane->scores[lane->count - 1]));
    lane->scores[lane->count++] = score;
}

/*
 * -F and -I only decide when major collections happen. If those are as they were, the flag did
 * nothing to the time, and that is known from one run however noisy the machine is.
 */
static bool has_no_effect(const struct goal *goal, const struct candidate *leader,
                          const struct candidate *rival)
{
    if (goal->kind != GOAL_TIME)
        return false;
    for (size_t i = 0; i < GC_SETTINGS; i++) {
        bool is_as_led = equal(leader->choice.flags[i], rival->choice.flags[i]);
        bool is_added_timing = (i == GC_FACTOR || i == GC_IDLE) && *rival->choice.flags[i];
        if (!is_as_led && !is_added_timing)
            return false;
    }
    const char *majors = PATH_RTS "//num_byte_usage_samples";
    const char *copied = PATH_RTS "//copied_bytes";
    double ratio =
        variant_median(&rival->variant, copied) / variant_median(&leader->variant, copied);
    return variant_median(&rival->variant, majors) == variant_median(&leader->variant, majors) &&
           fabs(ratio - 1) < SAME_COPYING;
}

/* Sets the handicaps, and removes the rivals that can have none. */
static void set_handicaps(struct race *race)
{
    const struct lane *leader = &race->lanes.items[0];
    bool has_leader = leader->count && !leader->candidate->variant.failure;
    for (size_t i = race->lanes.count; i-- > 1;) {
        const struct lane *lane = &race->lanes.items[i];
        struct candidate *rival = lane->candidate;
        rival->rounds = lane->count;
        if (has_leader && lane->count && !rival->variant.failure &&
            !has_no_effect(&race->candidates->goal, leader->candidate, rival)) {
            rival->handicap = score_of(lane) - score_of(leader);
        } else {
            rival->handicap = NAN;
            remove_lane(race, i);
        }
    }
}

/* Returns the index of the rival with the lowest handicap if SIGN is 1, or the highest if -1. */
static size_t extreme_rival(const struct race *race, double sign)
{
    size_t found = 1;
    for (size_t i = 2; i < race->lanes.count; i++)
        if (sign * race->lanes.items[i].candidate->handicap <
            sign * race->lanes.items[found].candidate->handicap)
            found = i;
    return found;
}

/* Drops the losers after ROUNDS rounds, and returns whether more rounds could change the winner. */
static bool drop_losers(struct race *race, unsigned rounds)
{
    if (race->lanes.count < 2)
        return false;
    double best_rival = race->lanes.items[extreme_rival(race, 1)].candidate->handicap;
    double best = fmin(best_rival, 0);
    unsigned scored_rounds = rounds > 1 ? rounds - 1 : 1; /* See score_of. */
    double doubt = CLEAR_ERRORS * standard_error(race->candidates, scored_rounds);
    double clear = LEAST_GAIN + doubt;
    double margin = rounds == 1 ? fmax(log(HOPELESS_RATIO), clear) : clear;
    size_t most_rivals = rounds == 1 ? SIZE_MAX : MOST_FINALISTS;
    while (race->lanes.count > 1) {
        size_t worst = extreme_rival(race, -1);
        bool is_close = race->lanes.items[worst].candidate->handicap <= best + margin;
        if (is_close && race->lanes.count - 1 <= most_rivals)
            break;
        remove_lane(race, worst);
    }
    bool has_clear_winner = race->lanes.count == 2 && rounds > 1 && best < -margin;
    bool has_no_gain = rounds > 1 && best_rival - doubt > -LEAST_GAIN;
    return race->lanes.count > 1 && !has_clear_winner && !has_no_gain;
}

/* The first round may use all the runs that are left. A later one may use half of them. */
static bool fit_round_in_runs(struct race *race, unsigned round)
{
    int runs = race->candidates->runs_left / (round == 1 ? 1 : 2);
    if (runs >= (int)race->lanes.count)
        return true;
    if (round > 1 || runs < 2)
        return false;
    race->lanes.count = (size_t)runs;
    return true;
}

/* The time is shared out in the same way. */
static bool fit_round_in_time(struct race *race, unsigned round)
{
    struct candidates *candidates = race->candidates;
    double seconds = experiment_seconds_left(candidates->experiment) / (round == 1 ? 1 : 2);
    double runs = floor(seconds / candidates->seconds_per_run);
    if (runs >= (double)race->lanes.count)
        return true;
    candidates->lacked_time = true;
    if (round == 1)
        race->lanes.count = (size_t)fmax(runs, 1);
    return round == 1 && race->lanes.count > 1;
}

static struct error *run_round(struct race *race)
{
    struct candidates *candidates = race->candidates;
    const char *leader = race->lanes.items[0].candidate->flags;
    warner_say(candidates->progress, "run %u, %zu against %s", candidates->experiment->runs + 1,
               race->lanes.count - 1, *leader ? leader : "the defaults");
    AUTO_CANDIDATES(running);
    for (size_t i = 0; i < race->lanes.count; i++)
        ARRAY_PUSH(running, race->lanes.items[i].candidate);
    TRY(candidates_run(candidates, &running));
    for (size_t i = 0; i < race->lanes.count && !signals_received(); i++)
        take_score(candidates, &race->lanes.items[i]);
    set_handicaps(race);
    return NULL;
}

/*
 * The smallest nurseries save little more memory than small ones, and cost much time. So of the
 * rivals that save about as much as BEST, this returns the fastest.
 */
static struct candidate *fastest_of_equals(const struct race *race, struct candidate *best)
{
    double most = fmin(best->handicap + LEAST_GAIN, -LEAST_GAIN);
    for (size_t i = 1; i < race->lanes.count; i++) {
        struct candidate *rival = race->lanes.items[i].candidate;
        if (rival->handicap < most && variant_median(&rival->variant, METRIC_WALL) <
                                          variant_median(&best->variant, METRIC_WALL))
            best = rival;
    }
    return best;
}

struct error *race_run(struct candidates *candidates, struct candidate *leader,
                       const candidate_list *rivals, enum race_length length,
                       struct candidate **best)
{
    AUTO(race_deinit) struct race race = {.candidates = candidates};
    add_lane(&race, leader);
    for (size_t i = 0; i < rivals->count; i++) {
        rivals->items[i]->handicap = NAN;
        add_lane(&race, rivals->items[i]);
    }
    bool is_open = rivals->count > 0;
    for (unsigned round = 1; is_open && round <= length; round++) {
        if (signals_received() || !fit_round_in_runs(&race, round) ||
            !fit_round_in_time(&race, round))
            break;
        TRY(run_round(&race));
        is_open = drop_losers(&race, round);
    }
    *best = race.lanes.count > 1 ? race.lanes.items[extreme_rival(&race, 1)].candidate : NULL;
    if (*best && isnan((*best)->handicap))
        *best = NULL;
    if (*best && candidates->goal.kind == GOAL_MEMORY)
        *best = fastest_of_equals(&race, *best);
    return NULL;
}
