#include "ghc-perf/run/runner.h"

#include <math.h>
#include <sys/wait.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/run/describe.h"
#include "run/pass.h"

/* In the order of their rows in the results. */
static collector_setup *const collectors[] = {process_collector, rts_collector, counter_collector,
                                              user_collector, cachegrind_collector};

enum { MOST_FAILURES_TOLD = 5, SIMULATION_SLOWDOWN = 100 };

struct runner {
    struct job job;
    struct pass_streams streams;
    struct strbuf expected_text;
    struct span expected;
    struct pass *prepare; /* or NULL */
    bool prepared;        /* for the next run */
    struct file_stamp
        stamps[2];    /* at the start: of what we run, which may be a script, and of the program */
    unsigned ignored; /* good runs that failed */
    uint32_t round_label;
    struct runner_tally tally;
};

static char *signal_name(int signal)
{
    const char *name = sigabbrev_np(signal);
    return name ? xasprintf("SIG%s", name) : xasprintf("signal %d", signal);
}

/* What went wrong with the process, or NULL. */
static char *exit_problem(const struct spawn_outcome *outcome, double timeout)
{
    if (outcome->flags & OUTCOME_TIMED_OUT)
        return xasprintf("timed out after %g s", timeout);
    if (!WIFSIGNALED(outcome->status))
        return outcome->status ? xasprintf("exit status %d", WEXITSTATUS(outcome->status)) : NULL;
    AUTO_FREE char *name = signal_name(WTERMSIG(outcome->status));
    return xasprintf("killed by %s", name);
}

static const struct spawn_outcome *last_outcome(const struct pass *pass)
{
    return spawner_outcome(&pass->spawner, pass->spawner.outcome_count - 1);
}

static struct error *run_prepare(struct runner *runner)
{
    const struct plan *plan = runner->job.plan;
    if (!runner->prepare)
        return NULL;
    struct input nothing = {.path = "/dev/null"};
    struct pass_streams streams = {&nothing, {.stdout_is_taken = plan->stdout_is_taken}};
    struct pass_result result;
    TRY(error_at(pass_run(runner->prepare, streams, 1, 0, false, &result), "--prepare"));
    AUTO_FREE char *problem = exit_problem(last_outcome(runner->prepare), 0);
    return problem && !signals_received()
               ? error_new("--prepare '%s' failed: %s", plan->prepare, problem)
               : NULL;
}

/* How we ask for RTS figures was chosen for the program as it was. */
static struct error *prepare_next_run(struct runner *runner)
{
    struct job *job = &runner->job;
    bool ready = runner->prepared || !runner->prepare;
    runner->prepared = false;
    if (ready)
        return NULL;
    TRY(run_prepare(runner));
    AUTO(target_deinit) struct target now;
    target_init(&now, job->passes.items[0]->launch.path);
    if (now.kind != job->target.kind || now.binary.mode != job->target.binary.mode)
        return error_new(
            "--prepare replaced %s with another kind of program; measure each by itself",
            job->name);
    if (now.size != job->target.size && job_note(job, KEY_DISTURBED, DISTURBED_BY_CHANGE))
        warner_say(job->warner,
                   "--prepare changed %s between runs, so they are not all of one program",
                   job->name);
    return NULL;
}

/* How the last run of a round went. */
struct verdict {
    size_t runs;   /* rounds done in one request; all but the last were good */
    char *failure; /* why the last is left out, or NULL */
    char *ignored; /* a failure that --ignore-failure forgave */
    bool killed_leftovers, suspended;
};

static void verdict_deinit(struct verdict *verdict)
{
    free(verdict->failure);
    free(verdict->ignored);
}

static struct error *run_pass(struct runner *runner, struct pass *pass, unsigned most,
                              struct verdict *verdict)
{
    const struct plan *plan = runner->job.plan;
    verdict->runs = 0;
    TRY(prepare_next_run(runner));
    if (signals_received())
        return NULL;
    struct pass_result result;
    double timeout =
        fmin(plan->timeout * (pass->kind == PASS_SIMULATED ? SIMULATION_SLOWDOWN : 1), 1e9);
    TRY(pass_run(pass, runner->streams, runner->prepare ? 1 : most, timeout, true, &result));
    const struct spawn_outcome *last = last_outcome(pass);
    /* A run that ended as the signal came may have ended because of it. */
    verdict->runs = pass->spawner.outcome_count - (signals_received() != 0);
    if (signals_received())
        return NULL;
    verdict->killed_leftovers |= result.killed_leftovers;
    verdict->suspended |= (last->flags & OUTCOME_SUSPENDED) != 0;
    verdict->failure = exit_problem(last, timeout);
    if (verdict->failure && plan->ignore_failure && !(last->flags & OUTCOME_TIMED_OUT)) {
        free(verdict->ignored);
        verdict->ignored = TAKE(verdict->failure);
    }
    if (!verdict->failure && result.mismatch_line)
        verdict->failure = xasprintf("stdout differs from %s at line %zu", plan->expected_stdout,
                                     result.mismatch_line);
    free(pass->failure);
    pass->failure = pass->kind == PASS_SIMULATED ? TAKE(verdict->failure) : NULL;
    return NULL;
}

static void note_failure(struct runner *runner, enum context_key key, const char *what,
                         unsigned number, const char *failure)
{
    struct job *job = &runner->job;
    job_note(job, key, "%u: %s", number, failure);
    if (++runner->tally.failures <= MOST_FAILURES_TOLD)
        warner_say(job->warner, "%s: %s %u failed: %s%s", job->name, what, number, failure,
                   runner->tally.failures == MOST_FAILURES_TOLD
                       ? "; further failures are only recorded"
                       : "");
}

static void note_disturbances(struct runner *runner, const struct verdict *verdict)
{
    struct job *job = &runner->job;
    if (verdict->ignored && !verdict->failure) {
        runner->ignored++;
        job_note(job, KEY_IGNORED_FAILURE, "%s", verdict->ignored);
    }
    if (verdict->killed_leftovers && job_note(job, KEY_DISTURBED, DISTURBED_BY_LEFTOVERS))
        warner_say(
            job->warner,
            "%s left processes running; they were killed, and their time is not in the figures",
            job->name);
    if (verdict->suspended && job_note(job, KEY_DISTURBED, "the program was suspended"))
        warner_say(job->warner, "%s was suspended during a run, whose wall times are left out",
                   job->name);
}

struct error *runner_warm_up(struct runner *runner, unsigned most)
{
    AUTO(verdict_deinit) struct verdict verdict = {0};
    runner->job.warming_up = true;
    TRY(run_pass(runner, runner->job.passes.items[0], most, &verdict));
    runner->tally.warmups += (unsigned)verdict.runs;
    if (verdict.failure)
        note_failure(runner, KEY_FAILED_WARMUP, "warm-up", runner->tally.warmups, verdict.failure);
    return NULL;
}

static void record_round(struct runner *runner, size_t index)
{
    for (size_t i = 0; i < runner->job.passes.count; i++) {
        const struct pass *pass = runner->job.passes.items[i];
        for (size_t j = 0; j < pass->collectors.count; j++)
            if (pass->collectors.items[j]->ops->record)
                pass->collectors.items[j]->ops->record(pass->collectors.items[j],
                                                       spawner_outcome(&pass->spawner, index));
    }
    runner->tally.good++;
}

/* Under --ignore-failure, another pass counts only if it ended as the main one did. */
static void compare_passes(const struct job *job, struct verdict *verdict)
{
    for (size_t i = 1; i < job->passes.count && verdict->runs && !verdict->failure; i++) {
        struct pass *pass = job->passes.items[i];
        if (!pass->failure &&
            last_outcome(pass)->status != last_outcome(job->passes.items[0])->status)
            *(pass->kind == PASS_SIMULATED ? &pass->failure : &verdict->failure) =
                xstrdup("its passes ended differently");
    }
}

struct error *runner_measure(struct runner *runner, unsigned most)
{
    struct job *job = &runner->job;
    AUTO(verdict_deinit) struct verdict verdict = {0};
    job->warming_up = false;
    /* The main pass comes last, so that the files which the program leaves are that run's. */
    verdict.runs = 1;
    for (size_t i = job->passes.count; i-- > 0 && verdict.runs && !verdict.failure;)
        TRY(run_pass(runner, job->passes.items[i], job->passes.count > 1 ? 1 : most, &verdict));
    compare_passes(job, &verdict);
    for (size_t i = 0; i < verdict.runs; i++) {
        results_add(job->results, runner->round_label, number_natural(++runner->tally.rounds));
        if (verdict.failure && i + 1 == verdict.runs)
            note_failure(runner, KEY_FAILED_RUN, "run", runner->tally.rounds, verdict.failure);
        else
            record_round(runner, i);
    }
    note_disturbances(runner, &verdict);
    return NULL;
}

void runner_forget_preparation(struct runner *runner)
{
    runner->prepared = false;
}

struct runner_tally runner_tally(const struct runner *runner)
{
    return runner->tally;
}

static void take_stamps(const struct job *job, struct file_stamp stamps[2])
{
    stamps[0] = file_stamp_of(job->passes.items[0]->launch.path);
    stamps[1] = file_stamp_of(job->target.executable);
}

/* As when it is rebuilt in another window. A single run is of the program that it began with. */
static void note_replacement(struct runner *runner)
{
    struct job *job = &runner->job;
    struct file_stamp now[2];
    take_stamps(job, now);
    if (runner->tally.rounds > 1 && !runner->prepare &&
        memcmp(now, runner->stamps, sizeof now) != 0 &&
        job_note(job, KEY_DISTURBED, DISTURBED_BY_CHANGE))
        warner_say(
            job->warner,
            "%s was replaced while it was measured, so its runs may not all be of one program",
            job->name);
}

struct error *runner_finish(struct runner *runner, struct error *stop)
{
    note_replacement(runner);
    if (runner->ignored && runner->ignored < runner->tally.good)
        job_note(&runner->job, KEY_IGNORED_FAILURE, ENDING_WELL);
    if (signals_received() || stop) {
        AUTO_FREE char *name = stop ? xstrdup("an error") : signal_name(signals_received());
        job_note(&runner->job, KEY_INTERRUPTED, "partial: %s came after %u run%s", name,
                 runner->tally.rounds, plural(runner->tally.rounds));
    }
    const struct pass *main_pass = runner->job.passes.items[0];
    for (size_t i = 0; i < main_pass->collectors.count; i++)
        if (main_pass->collectors.items[i]->ops->finish)
            main_pass->collectors.items[i]->ops->finish(main_pass->collectors.items[i]);
    return error_first(stop, TAKE(runner->job.unmet));
}

static struct error *set_up_streams(struct runner *runner, const struct runner_setup *setup)
{
    const struct plan *plan = setup->plan;
    runner->streams = (struct pass_streams){setup->input,
                                            {.target = plan->stdout_target,
                                             .stdout_is_taken = plan->stdout_is_taken,
                                             .before_write = setup->before_output}};
    if (!plan->expected_stdout)
        return NULL;
    TRY(error_at(file_read(plan->expected_stdout, &runner->expected_text), "--expect-stdout"));
    runner->expected = strbuf_span(&runner->expected_text);
    runner->streams.output.expected = &runner->expected;
    return NULL;
}

static struct error *set_up_prepare(struct runner *runner)
{
    const struct plan *plan = runner->job.plan;
    AUTO_STRVEC(words);
    TRY(plan_words(plan, plan->prepare, runner->job.warner, &words));
    runner->prepare = xcalloc(1, sizeof *runner->prepare);
    TRY(launch_init(&runner->prepare->launch, words.items));
    return spawner_start(&runner->prepare->spawner, &runner->prepare->launch);
}

/* A collector may add passes, which then get their own collectors. */
static struct error *set_up_passes(struct job *job, collector_setup *extra)
{
    for (size_t i = 0; i < job->passes.count; i++)
        for (size_t j = 0; j < COUNT_OF(collectors); j++)
            TRY(collectors[j](job, job->passes.items[i]));
    if (extra)
        TRY(extra(job, job->passes.items[0]));
    for (size_t i = 0; i < job->passes.count; i++)
        TRY(pass_start(job, job->passes.items[i]));
    return NULL;
}

struct error *runner_create(const struct runner_setup *setup, struct runner **created)
{
    AUTO(runner_release) struct runner *runner = xcalloc(1, sizeof *runner);
    struct job *job = &runner->job;
    *job = (struct job){.plan = setup->plan,
                        .name = setup->name,
                        .warner = setup->warner,
                        .results = setup->results,
                        .extra_data = setup->extra_data};
    strvec_extend(&job->words, setup->words);
    TRY(set_up_streams(runner, setup));
    if (job->plan->prepare)
        TRY(error_at(set_up_prepare(runner), "--prepare"));
    /* It may build the program, so its first turn comes before we look at that. */
    TRY(run_prepare(runner));
    runner->prepared = true;
    struct pass *main_pass;
    TRY(pass_create(job, PASS_MAIN, &main_pass));
    target_init(&job->target, main_pass->launch.path);
    take_stamps(job, runner->stamps);
    results_open_batch(job->results, job->name, setup->batch_id);
    job_describe(job, setup->command);
    AUTO_FREE char *input = input_describe(setup->input);
    results_add_context(job->results, job->name, KEY_STDIN, input);
    TRY(set_up_passes(job, setup->extra));
    runner->round_label = results_round_label(job->results, job->name);
    *created = TAKE(runner);
    return NULL;
}

void runner_destroy(struct runner *runner)
{
    if (!runner)
        return;
    struct job *job = &runner->job;
    for (size_t i = job->passes.count; i-- > 0;)
        pass_destroy(job->passes.items[i]);
    free(job->passes.items);
    pass_destroy(runner->prepare);
    strvec_deinit(&job->words);
    target_deinit(&job->target);
    interner_deinit(&job->notes);
    error_destroy(job->unmet);
    strbuf_deinit(&runner->expected_text);
    free(runner);
}

void runner_release(struct runner **runner)
{
    runner_destroy(TAKE(*runner));
}
