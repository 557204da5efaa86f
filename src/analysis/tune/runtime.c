#include "ghc-perf/analysis/tune/runtime.h"

#include <math.h>

#include "analysis/tune/confirm.h"
#include "analysis/tune/descent.h"
#include "analysis/tune/memory_guard.h"
#include "ghc-perf/base/number.h"
#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/linux/cpu_list.h"

#define DEFAULT_MAX_TIME 300.0
/* The most runs in all. Several capabilities have more flags to try, and get more. */
enum { MOST_RUNS = 90, MOST_PARALLEL_RUNS = 150 };
/* The search leaves time for this many fresh runs, unless they would take over this share of it. */
#define FRESH_RUNS 40
#define FRESH_SHARE 0.4
/* A candidate is taken to hang after so many times the base's first run, and these seconds. */
#define HANGING_RATIO 5
#define HANGING_SLACK 2
/* The shares of the available memory that a candidate may take, by default and at the most. */
#define USUAL_MEMORY_SHARE 0.5
#define LARGEST_MEMORY_SHARE 0.9
/* A run may take this many times the base's memory without any flag being to blame. */
#define MEMORY_SLACK 1.1
#define SMALL_NURSERY (4 * MIB)

/* Asks the runtime what it is, and which flags it has. */
static struct error *find_runtime(struct candidates *candidates, struct rts_tuning *tuning)
{
    struct experiment *experiment = candidates->experiment;
    AUTO_STRBUF(info);
    TRY(experiment_ask_runtime(experiment, RTS_INFO_FLAG, &info));
    const char *ghcrts = process_env_get(&experiment->base.env, "GHCRTS");
    char *const *arguments = experiment->words.items + 1;
    AUTO_FREE char *outer = experiment_given_flags(experiment, NULL, ghcrts, arguments);
    AUTO_FREE char *given =
        experiment_given_flags(experiment, experiment->plan.rts_flags, ghcrts, arguments);
    gc_runtime_init(&candidates->runtime, &experiment->target.binary, strbuf_span(&info), given);
    experiment_adopt_ghcrts(experiment);
    tuning->own_flags = strvec_join(&candidates->runtime.flags, " ");
    tuning->knows_built_in = candidates->runtime.knows_built_in;
    tuning->has_outer_flags = *outer != '\0';
    return NULL;
}

/* Sets the limits of the other candidates from the first run of BASE. */
static void set_limits(struct candidates *candidates, const struct variant *base, double max_memory,
                       struct rts_tuning *tuning)
{
    double capabilities = variant_median(base, PATH_RTS "//n_capabilities");
    if (capabilities >= 1)
        candidates->runtime.capabilities = (unsigned)capabilities;
    candidates->timeout = ceil(HANGING_RATIO * candidates->seconds_per_run + HANGING_SLACK);
    double needed = MEMORY_SLACK * variant_median(base, METRIC_RESIDENT);
    double available = memory_available();
    double wanted = max_memory > 0 ? max_memory : fmax(USUAL_MEMORY_SHARE * available, needed);
    tuning->memory_limit = fmin(wanted, LARGEST_MEMORY_SHARE * available);
    candidates->memory_limit = tuning->memory_limit;
    /* The way to flags that fit may lead over some that do not, but that save memory. */
    if (candidates->goal.kind == GOAL_MEMORY)
        candidates->memory_limit = fmax(tuning->memory_limit, needed);
}

/*
 * Whether the time that a run waits for a CPU is the fault of other programs alone, and so is only
 * noise. It is not if the runtime's own threads can be in each other's way.
 */
static bool is_queued_only_by_others(const struct candidates *candidates)
{
    const char *pinned = candidates->experiment->plan.cpus;
    cpu_set_t cpus;
    if (!candidates->runtime.threaded)
        return true;
    if (pinned ? failed(cpu_list_parse(pinned, &cpus)) : sched_getaffinity(0, sizeof cpus, &cpus))
        return false;
    return candidates->runtime.capabilities == 1 && CPU_COUNT(&cpus) > 1;
}

/*
 * Whether the base spends too little time collecting for any flag to gain. That does not follow if
 * its nursery is large, because a smaller one may save page faults and cache misses.
 */
static bool hardly_collects(const struct candidates *candidates)
{
    const struct candidate *base = candidates->all.items[0];
    const char *collecting = equal(candidates->goal.metric, METRIC_CPU)
                                 ? PATH_RTS "//GC_cpu_seconds"
                                 : PATH_RTS "//GC_wall_seconds";
    double share = variant_median(&base->variant, collecting) /
                   variant_median(&base->variant, candidates->goal.metric);
    return candidates->goal.kind == GOAL_TIME && share < LEAST_GAIN &&
           gc_nursery_bytes(&candidates->runtime, &base->choice) <= SMALL_NURSERY;
}

static struct error *search_and_confirm(struct candidates *candidates, unsigned rounds,
                                        struct rts_tuning *tuning)
{
    struct experiment *experiment = candidates->experiment;
    double deadline = experiment->deadline;
    double fresh_runs = fmax(FRESH_RUNS, 2.0 * rounds);
    experiment->deadline -= fmin(fresh_runs * candidates->seconds_per_run,
                                 FRESH_SHARE * experiment_seconds_left(experiment));
    /* The runtime has been asked what it is, and the base has had its first run. */
    int most_runs = candidates->runtime.capabilities > 1 ? MOST_PARALLEL_RUNS : MOST_RUNS;
    candidates->runs_left = most_runs - 2 - 2 * FEWEST_PAIRS;
    candidates->discounts_queue =
        equal(candidates->goal.metric, METRIC_WALL) && is_queued_only_by_others(candidates);
    AUTO_CANDIDATES(finalists);
    TRY(descent_run(candidates, &finalists));
    candidates->runs_left += 2 * FEWEST_PAIRS;
    experiment->deadline = deadline;
    /* A runtime that is to report reads the clocks at each collection, which favours fewer. */
    if (!goal_needs_report(&candidates->goal))
        experiment->plan.rts = RTS_OFF;
    tuning->outcome = TUNING_ALL_DROPPED;
    for (size_t i = 0; i < finalists.count && !tuning->candidate.count && !signals_received(); i++)
        TRY(confirm_candidate(candidates, finalists.items[i], rounds, tuning));

    tuning->search_was_short = candidates->lacked_time;
    tuning->hardly_collects = hardly_collects(candidates);
    if (tuning->outcome != TUNING_FLAGS_HELP && candidates->lacked_time)
        tuning->outcome = TUNING_OUT_OF_TIME;
    else if (tuning->outcome == TUNING_TOO_NOISY && tuning->hardly_collects)
        tuning->outcome = TUNING_DEFAULTS_ARE_BEST;
    double memory = variant_median(&candidates->all.items[0]->variant, METRIC_RESIDENT);
    if (tuning->outcome == TUNING_DEFAULTS_ARE_BEST && memory > tuning->memory_limit)
        tuning->outcome = TUNING_OVER_LIMIT;
    return NULL;
}

static void list_trials(const struct candidates *candidates, struct rts_tuning *tuning)
{
    for (size_t i = 0; i < candidates->all.count; i++) {
        const struct candidate *candidate = candidates->all.items[i];
        const struct variant *variant = &candidate->variant;
        AUTO_FIGURES(figures);
        variant_figures(variant, candidates->goal.metric, &figures);
        if (!figures.count && !variant->failure)
            continue;
        struct rts_trial trial = {.runs = figures.count,
                                  .value = figures_median(&figures),
                                  .peak_bytes = variant_median(variant, METRIC_RESIDENT),
                                  .failure = variant_failure_text(variant)};
        trial.change = tuning->trials.count ? trial.value / tuning->trials.items[0].value - 1 : 0;
        gc_choice_list(&candidate->choice, &trial.flags);
        ARRAY_PUSH(tuning->trials, trial);
    }
}

static struct error *tune(struct experiment *experiment, const struct rts_tuning_request *request,
                          unsigned rounds, struct rts_tuning *tuning)
{
    AUTO(candidates_deinit)
    struct candidates candidates = {.experiment = experiment, .progress = request->progress};
    experiment->deadline =
        clock_seconds() + (request->max_time > 0 ? request->max_time : DEFAULT_MAX_TIME);
    TRY(find_runtime(&candidates, tuning));
    const struct variant *base = &candidates_get(&candidates, &(struct gc_choice){0})->variant;
    warner_say(request->progress, "running the program as it is");
    TRY(candidates_run(&candidates, &candidates.all));
    if (signals_received() || base->met_deadline)
        return NULL;
    TRY(goal_init(&candidates.goal, request->metric, base));
    tuning->metric = xstrdup(candidates.goal.metric);
    tuning->rounding = candidates.goal.rounding;
    set_limits(&candidates, base, request->max_memory, tuning);
    TRY(search_and_confirm(&candidates, rounds, tuning));
    list_trials(&candidates, tuning);
    return NULL;
}

struct error *rts_tuning_init(struct rts_tuning *tuning, const struct runner_setup *setup,
                              const struct rts_tuning_request *request)
{
    const struct rts_tuning_figure unknown = {NAN, NAN, NAN, NAN, NAN};
    *tuning = (struct rts_tuning){
        .goal = unknown, .wall = unknown, .memory = unknown, .memory_limit = NAN};
    if (setup->plan->repeat == 1)
        return error_new(
            "one pair of runs cannot confirm a gain; give -r 2 or more, or leave it out");
    bool needs_trace = goal_needs_trace(request->metric);
    if (needs_trace && setup->plan->rts == RTS_OFF)
        return error_new("pauses need the runtime's figures, so leave --rts off out");
    AUTO(experiment_deinit) struct experiment experiment = {0};
    TRY(experiment_init(&experiment, setup));
    experiment.hides_stderr = true;
    if (needs_trace)
        experiment.plan.gc_trace = true;
    double start = clock_seconds();
    struct error *error = tune(&experiment, request, setup->plan->repeat, tuning);
    tuning->runs = experiment.runs;
    tuning->seconds = clock_seconds() - start;
    if (error)
        rts_tuning_deinit(tuning);
    return error;
}

void rts_tuning_deinit(struct rts_tuning *tuning)
{
    for (size_t i = 0; i < tuning->trials.count; i++) {
        strvec_deinit(&tuning->trials.items[i].flags);
        free(tuning->trials.items[i].failure);
    }
    free(tuning->trials.items);
    free(tuning->metric);
    strvec_deinit(&tuning->candidate);
    free(tuning->with_rtsopts);
    free(tuning->command);
    free(tuning->own_flags);
    *tuning = (struct rts_tuning){0};
}

enum verdict rts_tuning_verdict(const struct rts_tuning *tuning)
{
    if (tuning->outcome == TUNING_FLAGS_HELP)
        return VERDICT_IMPROVED;
    return tuning->outcome == TUNING_DEFAULTS_ARE_BEST ? VERDICT_UNCHANGED : VERDICT_INCONCLUSIVE;
}
