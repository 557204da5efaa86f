#include "analysis/tune/descent.h"

#include <math.h>

#include "analysis/tune/race.h"
#include "ghc-perf/base/number.h"

#define SMALLEST_NURSERY (MIB / 16)
#define LARGEST_NURSERY (2048 * MIB)

/*
 * The standard errors by which a candidate must be ahead. Another size of nursery does little harm
 * if it is no better, but another flag would be in the answer for nothing.
 */
#define ERRORS_TO_RESIZE 0.5
#define ERRORS_TO_ADD 1.5
#define ERRORS_TO_KEEP 1.0

/* The runs that are kept for taking needless flags out. */
enum { RUNS_TO_PRUNE = 4 };
/* For pauses, a run must fill a nursery this many times. */
enum { FEWEST_FILLINGS = 8 };

struct descent {
    struct candidates *candidates;
    candidate_list leaders; /* Each beat the one before it. The first is the base. */
};

static void descent_deinit(struct descent *descent)
{
    candidate_list_deinit(&descent->leaders);
}

/* A leader that fails in a later run gives its place back to the one before it. */
static struct candidate *leader_of(const struct descent *descent)
{
    size_t index = descent->leaders.count - 1;
    while (index && descent->leaders.items[index]->variant.failure)
        index--;
    return descent->leaders.items[index];
}

static bool list_has(const candidate_list *list, const struct candidate *candidate)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == candidate)
            return true;
    return false;
}

static void add_rival(struct descent *descent, struct gc_choice choice, candidate_list *rivals)
{
    struct candidate *rival = candidates_get(descent->candidates, &choice);
    if (rival != leader_of(descent) && !rival->variant.failure && !list_has(rivals, rival))
        ARRAY_PUSH(*rivals, rival);
}

/* Makes the best of RIVALS the leader, if it is better by so many standard ERRORS. */
static struct error *challenge(struct descent *descent, const candidate_list *rivals,
                               enum race_length length, double errors)
{
    struct candidate *best;
    TRY(race_run(descent->candidates, leader_of(descent), rivals, length, &best));
    if (best && best->handicap < -race_least_difference(descent->candidates, best->rounds, errors))
        ARRAY_PUSH(descent->leaders, best);
    return NULL;
}

static double nursery_of_leader(const struct descent *descent)
{
    return gc_nursery_bytes(&descent->candidates->runtime, &leader_of(descent)->choice);
}

/* A nursery that would not fit in memory by itself is not worth a run. */
static void add_nursery(struct descent *descent, double bytes, candidate_list *rivals)
{
    const struct candidates *candidates = descent->candidates;
    const struct candidate *leader = leader_of(descent);
    double most = candidates->memory_limit;
    if (candidates->goal.kind == GOAL_MEMORY)
        most = fmin(most, variant_median(&leader->variant, METRIC_RESIDENT));
    /* A run that seldom fills the nursery hides the pauses that a longer one would have. */
    if (candidates->goal.kind == GOAL_PAUSES)
        most = fmin(most, variant_median(&leader->variant, METRIC_ALLOCATED) / FEWEST_FILLINGS);
    if (bytes >= SMALLEST_NURSERY && bytes <= LARGEST_NURSERY &&
        bytes * candidates->runtime.capabilities < most)
        add_rival(descent, gc_choose_nursery(&candidates->runtime, leader->choice, bytes), rivals);
}

static struct error *sweep_nursery(struct descent *descent)
{
    /* The likeliest to help come first, in case the time is short. */
    static const double mebibytes[] = {64, 16, 4, 256, 1, 0.25};
    AUTO_CANDIDATES(rivals);
    for (size_t i = 0; i < COUNT_OF(mebibytes); i++)
        add_nursery(descent, mebibytes[i] * MIB, &rivals);
    return challenge(descent, &rivals, SHORT_RACE, ERRORS_TO_RESIZE);
}

/*
 * Tries half the nursery and twice it, and goes on in the direction that helps. The differences are
 * small here, so they take more rounds to see.
 */
static struct error *refine_nursery(struct descent *descent)
{
    double last_step = 1;
    for (;;) {
        double before = nursery_of_leader(descent);
        double even = exp2(round(log2(before)));
        AUTO_CANDIDATES(rivals);
        if (last_step >= 1)
            add_nursery(descent, even * 2, &rivals);
        if (last_step <= 1)
            add_nursery(descent, even / 2, &rivals);
        /* If no size has won so far, the sweep's nearest may have lost its few rounds by chance. */
        bool has_own_size = !*leader_of(descent)->choice.flags[GC_NURSERY];
        if (has_own_size && last_step == 1) {
            add_nursery(descent, even * 4, &rivals);
            add_nursery(descent, even / 4, &rivals);
        }
        size_t leaders = descent->leaders.count;
        TRY(challenge(descent, &rivals, LONG_RACE, ERRORS_TO_RESIZE));
        if (descent->leaders.count == leaders)
            return NULL;
        last_step = nursery_of_leader(descent) / before;
    }
}

/*
 * Whether the leader spends too little time in major collections for a cheaper kind of them, or
 * fewer, to make a gain. The time of the non-moving collector is not all reported.
 */
static bool has_cheap_major_collections(const struct descent *descent)
{
    const struct candidate *leader = leader_of(descent);
    const struct variant *variant = &leader->variant;
    double seconds = variant_median(variant, PATH_RTS "//GC_cpu_seconds") -
                     variant_median(variant, PATH_RTS "//gen_0_cpu_seconds");
    double elapsed = variant_median(variant, PATH_RTS "//GC_wall_seconds") -
                     variant_median(variant, PATH_RTS "//gen_0_wall_seconds");
    double whole = variant_median(variant, descent->candidates->goal.metric);
    return !gc_is_nonmoving(&descent->candidates->runtime, &leader->choice) &&
           fmax(seconds, elapsed) < LEAST_GAIN * whole;
}

/* Whether CHOICE, which differs from the leader's in SETTING, could serve the goal. */
static bool suits_goal(const struct descent *descent, const struct gc_choice *choice,
                       enum gc_setting setting)
{
    const struct gc_runtime *runtime = &descent->candidates->runtime;
    const struct goal *goal = &descent->candidates->goal;
    double factor = gc_factor(runtime, choice);
    double factor_before = gc_factor(runtime, &leader_of(descent)->choice);
    bool is_for_major_collections = setting == GC_FACTOR || setting == GC_COLLECTOR;
    if (is_for_major_collections && goal->kind == GOAL_TIME && has_cheap_major_collections(descent))
        return false;
    if (setting == GC_FACTOR && goal->kind == GOAL_TIME)
        return factor > factor_before || !*choice->flags[GC_FACTOR];
    if (setting == GC_FACTOR && goal->kind == GOAL_MEMORY)
        return factor < factor_before;
    if (setting == GC_COLLECTOR && !goal_can_judge_nonmoving(goal, runtime->threaded))
        return !gc_is_nonmoving(runtime, choice);
    return true;
}

/* Adds the rivals that change SETTING, which is not the nursery. */
static void add_setting(struct descent *descent, enum gc_setting setting, candidate_list *rivals)
{
    const struct gc_runtime *runtime = &descent->candidates->runtime;
    struct gc_choice leading = leader_of(descent)->choice;
    AUTO_STRVEC(flags);
    gc_list_flags(runtime, &leading, setting, &flags);
    for (size_t i = 0; i < flags.count; i++) {
        struct gc_choice choice = gc_choose(runtime, leading, setting, flags.items[i]);
        if (suits_goal(descent, &choice, setting))
            add_rival(descent, choice, rivals);
    }
}

/*
 * Races a change to each setting but the nursery. When one wins, the other settings are raced again
 * on top of it, if they had a rival that was ahead of the old leader.
 */
static struct error *vary_settings(struct descent *descent)
{
    bool is_open[GC_SETTINGS];
    for (size_t i = 0; i < GC_SETTINGS; i++)
        is_open[i] = i != GC_NURSERY;
    for (;;) {
        AUTO_CANDIDATES(rivals);
        size_t starts[GC_SETTINGS + 1] = {0};
        for (size_t i = 0; i < GC_SETTINGS; i++) {
            if (is_open[i])
                add_setting(descent, (enum gc_setting)i, &rivals);
            starts[i + 1] = rivals.count;
        }
        size_t leaders = descent->leaders.count;
        TRY(challenge(descent, &rivals, SHORT_RACE, ERRORS_TO_ADD));
        if (descent->leaders.count == leaders)
            return NULL;
        for (size_t i = 0; i < GC_SETTINGS; i++) {
            bool was_ahead = false;
            bool has_won = false;
            for (size_t j = starts[i]; j < starts[i + 1]; j++) {
                was_ahead = was_ahead || rivals.items[j]->handicap < -LEAST_GAIN;
                has_won = has_won || rivals.items[j] == leader_of(descent);
            }
            is_open[i] = was_ahead && !has_won;
        }
    }
}

/* A flag stays only if the leader is clearly worse without it. */
static struct error *prune(struct descent *descent)
{
    for (;;) {
        struct candidate *leader = leader_of(descent);
        AUTO_CANDIDATES(rivals);
        for (size_t i = 0; i < GC_SETTINGS; i++) {
            if (!*leader->choice.flags[i])
                continue;
            struct gc_choice fewer =
                gc_choose(&descent->candidates->runtime, leader->choice, (enum gc_setting)i, "");
            /* To judge against no flags at all is the job of the fresh runs. */
            if (*candidates_get(descent->candidates, &fewer)->flags)
                add_rival(descent, fewer, &rivals);
        }
        struct candidate *best;
        TRY(race_run(descent->candidates, leader, &rivals, SHORT_RACE, &best));
        if (!best || best->handicap >
                         race_least_difference(descent->candidates, best->rounds, ERRORS_TO_KEEP))
            return NULL;
        ARRAY_PUSH(descent->leaders, best);
    }
}

/* One that lasted longer in its race has the more trustworthy handicap. */
static struct candidate *closest_rival(const struct candidates *candidates)
{
    struct candidate *closest = NULL;
    for (size_t i = 1; i < candidates->all.count; i++) {
        struct candidate *rival = candidates->all.items[i];
        if (rival->variant.failure || isnan(rival->handicap))
            continue;
        if (!closest || rival->rounds > closest->rounds ||
            (rival->rounds == closest->rounds && rival->handicap < closest->handicap))
            closest = rival;
    }
    return closest;
}

struct error *descent_run(struct candidates *candidates, candidate_list *finalists)
{
    AUTO(descent_deinit) struct descent descent = {.candidates = candidates};
    ARRAY_PUSH(descent.leaders, candidates->all.items[0]);
    candidates->runs_left -= RUNS_TO_PRUNE;
    TRY(sweep_nursery(&descent));
    TRY(vary_settings(&descent));
    /* Another collector, or another number of threads for it, may want quite another nursery. */
    const struct gc_choice *choice = &leader_of(&descent)->choice;
    if (*choice->flags[GC_COLLECTOR] || *choice->flags[GC_PARALLEL])
        TRY(sweep_nursery(&descent));
    TRY(refine_nursery(&descent));
    candidates->runs_left += RUNS_TO_PRUNE;
    TRY(prune(&descent));
    for (size_t i = descent.leaders.count; i-- > 1;) {
        struct candidate *leader = descent.leaders.items[i];
        if (*leader->flags && !leader->variant.failure && !list_has(finalists, leader))
            ARRAY_PUSH(*finalists, leader);
    }
    struct candidate *closest = closest_rival(candidates);
    if (!finalists->count && closest)
        ARRAY_PUSH(*finalists, closest);
    return NULL;
}
