/*
 * Sampling, as a collector of the main pass. The samples of all measured runs make one profile,
 * even those of runs that failed.
 */
#include <math.h>

#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/results/batch.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/sampling/profiling.h"

struct sampling {
    struct collector base;
    struct sampler *sampler;
};

static struct sampler *sampler_of(struct collector *collector)
{
    return ((struct sampling *)collector)->sampler;
}

static struct error *attach(struct collector *collector)
{
    struct sampler *sampler = sampler_of(collector);
    if (sampler->traces)
        sampler->injection = TAKE(collector->pass->injection);
    TRY(sampler->ops->follow(sampler, collector->pass->spawner.pid));
    collector->pass->watch = sampler->watch;
    return NULL;
}

static struct error *before_run(struct collector *collector)
{
    if (!collector->job->warming_up)
        sampler_of(collector)->ops->begin(sampler_of(collector));
    return NULL;
}

static void after_run(struct collector *collector, const struct spawn_outcome *outcome)
{
    struct cpu_account account = {.all = INFINITY, .system = INFINITY};
    bool was_cut_short = outcome->wall_ns == 0;
    if (!was_cut_short) {
        account.all = outcome_cpu_seconds(outcome);
        account.system = (double)outcome->system_us / 1e6;
    }
    sampler_of(collector)->ops->end(sampler_of(collector), account);
}

static void finish(struct collector *collector)
{
    struct job *job = collector->job;
    job_report_missing(job, sampler_save(sampler_of(collector), job->name, job->results));
}

static void destroy(struct collector *collector)
{
    sampler_release(&((struct sampling *)collector)->sampler);
}

struct error *sampling_add_to_pass(struct job *job, struct pass *pass, struct sampling_plan plan)
{
    struct sampling *sampling = pass_add_collector(pass, &sampling_collector, job);
    if (job->built_with)
        plan.prefers_haskell_stacks = true;
    TRY(sampler_create(&plan, &job->target, job->warner, &sampling->sampler));
    pass->has_tracer = sampling->sampler->traces;
    return NULL;
}

static struct error *setup(const struct collector_type *type, struct job *job, struct pass *pass)
{
    return sampling_add_to_pass(job, pass, *(const struct sampling_plan *)job->extra_data);
}

const struct collector_type sampling_collector = {
    .size = sizeof(struct sampling),
    .setup = setup,
    .attach = attach,
    .before_run = before_run,
    .after_run = after_run,
    .finish = finish,
    .destroy = destroy,
};

static bool is_out_of_time(const struct schedule *schedule)
{
    const double *deadline = schedule->data;
    return schedule->commands[0].tally.rounds && clock_seconds() > *deadline;
}

struct error *profile_in_extra_runs(struct runner_setup setup, unsigned runs, double most_seconds,
                                    schedule_progress *show_progress)
{
    struct plan plan = *setup.plan;
    plan.repeat = runs;
    plan.warmup = 0;
    plan.events = (struct strvec){0};
    plan.default_events = false;
    plan.cachegrind = false;
    plan.gc_trace = false;

    struct results *timed = setup.results;
    AUTO_RESULTS(sampled);
    setup.plan = &plan;
    setup.results = &sampled;
    setup.warner = NULL; /* The timed runs have given the same warnings. */
    double deadline = clock_seconds() + most_seconds;
    struct scheduled_command command = {.setup = setup};
    struct schedule schedule = {.commands = &command,
                                .count = 1,
                                .on_error = STOP_ALL_COMMANDS,
                                .is_finished = is_out_of_time,
                                .show_progress = show_progress,
                                .data = &deadline};
    TRY(schedule_run(&schedule));
    if (command.tally.good)
        results_merge(timed, &sampled, NULL);
    return NULL;
}
