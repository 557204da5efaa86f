#include "cli/explaining.h"

#include <math.h>

#include "cli/console.h"
#include "cli/measuring.h"
#include "ghc-perf/analysis/explain/figures.h"
#include "ghc-perf/analysis/phases.h"
#include "ghc-perf/analysis/profiles.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/heap/profiling.h"
#include "ghc-perf/results/metric.h"
#include "ghc-perf/sampling/profiling.h"

/* Two sides differ in allocation if one has this many times as much. */
#define LEAST_ALLOCATION_RATIO 1.1
/* Alone, a program must allocate this much for a profile of that. */
#define LEAST_ALLOCATION 1e8
/* A program must be off the CPU for this share of its time for a profile of elapsed time. */
#define LEAST_WAITING 0.1

static struct figures figures_of_side(const struct side *side)
{
    return figures_of(side_entry_pool(side->entries.items, METRIC_WALL));
}

struct extra_profile {
    const char *loss; /* What the warning says if it cannot be taken. */
    struct profiler profiler;
    bool needs_one_run; /* Further runs would add nothing to it. */
};

/* Returns false after a warning. */
static bool take_profile(struct interleaved_run *run, struct extra_profile profile,
                         schedule_progress *show_progress)
{
    bool has_all = true;
    for (size_t i = 0; i < run->commands.count && !signals_received(); i++) {
        struct side *side = run->sides.items[i];
        struct figures timed = figures_of_side(side);
        if (isnan(timed.wall))
            continue;
        struct runner_setup setup = interleaved_setup(run, i);
        setup.extra = profile.profiler.collector;
        setup.extra_data = profile.profiler.plan;
        unsigned runs =
            runs_for_a_profile((struct run_times){.cpu = timed.cpu, .wall = timed.wall});
        struct error *error = profile_in_extra_runs(setup, profile.needs_one_run ? 1 : runs,
                                                    MOST_PROFILING_SECONDS, show_progress);
        console_clear_progress();
        if (error && has_all)
            warner_say(&console_warner, "%s: %s", profile.loss, error->message);
        has_all = has_all && !error;
        error_destroy(error);
        side_arrange(side);
    }
    return has_all;
}

/* Timing the phases makes the compiler do more work, so it takes a run of its own. */
static void time_phases(struct interleaved_run *run, schedule_progress *show_progress)
{
    for (size_t i = 0; i < run->commands.count && !signals_received(); i++) {
        struct side *side = run->sides.items[i];
        const struct pool *timed = side_entry_pool(side->entries.items, METRIC_WALL);
        if (!timed || !batch_is_of_compiler(timed->latest) || pool_has_phases(timed))
            continue;
        struct runner_setup setup = interleaved_setup(run, i);
        struct plan plan = *setup.plan;
        plan.ghc_timings = true;
        setup.plan = &plan;
        setup.extra = NULL;
        struct error *error = profile_in_extra_runs(setup, 1, 0, show_progress);
        if (error)
            warner_say(&console_warner, "no timings of the phases: %s", error->message);
        error_destroy(error);
        side_arrange(side);
    }
}

static bool waits_or_has_threads(const struct figures *figures)
{
    double waiting = figures->wall - figures->cpu - figures->queued;
    bool is_haskell = !isnan(figures->allocated);
    return is_haskell && (figures->capabilities > 1 || waiting > LEAST_WAITING * figures->wall);
}

void take_profiles_to_explain(struct interleaved_run *run, const struct sides *sides,
                              unsigned frequency, schedule_progress *show_progress)
{
    const struct figures first = figures_of_side(&sides->items[0]);
    const struct figures last = figures_of_side(&sides->items[sides->count - 1]);
    const struct sampling_plan cpu = {.frequency = frequency, .for_explain = true};
    const struct sampling_plan allocation = {.event = ALLOCATION_EVENT, .for_explain = true};
    const struct sampling_plan wall = {.event = WALL_EVENT};
    const struct heap_plan heap = {.mutator_seconds = fmin(first.mutator, last.mutator)};
    const struct extra_profile of_cpu = {"no profile, so no functions are named",
                                         {&sampling_collector, &cpu}};
    const struct extra_profile of_allocation = {"no profile of allocation",
                                                {&sampling_collector, &allocation}};
    const struct extra_profile of_wall = {"no profile of elapsed time",
                                          {&sampling_collector, &wall}};
    const struct extra_profile of_heap = {"no heap profile", {&heap_collector, &heap}, true};

    bool allocates_otherwise =
        fabs(log(first.allocated / last.allocated)) > log(LEAST_ALLOCATION_RATIO);
    time_phases(run, show_progress);
    if (take_profile(run, of_cpu, show_progress)) {
        if (sides->count == 1 ? first.allocated > LEAST_ALLOCATION : allocates_otherwise)
            take_profile(run, of_allocation, show_progress);
        if (waits_or_has_threads(&first) || waits_or_has_threads(&last))
            take_profile(run, of_wall, show_progress);
    }
    if (fmax(first.residency, last.residency) > LEAST_LIVE_BYTES)
        take_profile(run, of_heap, show_progress);
}
