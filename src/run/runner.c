#include "ghc-perf/run/runner.h"

#include <math.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/parts.h"
#include "ghc-perf/run/describe.h"
#include "run/prepare.h"

enum {
    MOST_FAILURE_WARNINGS = 5,
    SIMULATION_SLOWDOWN = 100, /* A run under valgrind gets this many times the timeout. */
};

/* A timeout of more seconds than this could overflow as nanoseconds. */
#define LONGEST_TIMEOUT 1e9

/* The two differ if the command is a wrapper script. */
struct program_stamps {
    struct file_stamp launched, executable;
};

/* The contents of a file that an output is checked against. */
struct expected_file {
    struct strbuf bytes;
    struct span text;
};

struct runner {
    struct job job;
    struct input *input;
    struct output_setup output;
    struct expected_file expected_stdout, expected_stderr;
    struct preparation preparation;
    struct program_stamps stamps; /* As they were before the first run. */
    unsigned ignored_failures;    /* The rounds that count as good only by --ignore-failure. */
    char *usual_folder;           /* See struct built_program. */
    uint32_t round_label;
    struct runner_tally tally;
};

/* A burst is the rounds that one request to the spawner made. Only its last can have gone wrong. */
struct burst {
    size_t rounds;
    char *failure;         /* Why the last round is left out, or NULL. */
    char *ignored_failure; /* A failure that --ignore-failure forgave, or NULL. */
    bool killed_leftovers, suspended;
};

static void burst_deinit(struct burst *burst)
{
    free(burst->failure);
    free(burst->ignored_failure);
}

static struct pass *main_pass_of(const struct job *job)
{
    return job->passes.items[0];
}

/* Notes in BURST whether the last run of a pass failed, and what disturbed it. */
static void judge_last_run(const struct plan *plan, const struct pass_result *result,
                           double timeout, struct burst *burst)
{
    const struct spawn_outcome *last = result->last;
    if (result->killed_leftovers)
        burst->killed_leftovers = true;
    if (last->flags & OUTCOME_SUSPENDED)
        burst->suspended = true;
    burst->failure = outcome_describe_failure(last, timeout);
    if (burst->failure && plan->ignore_failure && !(last->flags & OUTCOME_TIMED_OUT)) {
        free(burst->ignored_failure);
        burst->ignored_failure = TAKE(burst->failure);
    }
    if (burst->failure)
        return;
    if (result->stdout_mismatch)
        burst->failure = xasprintf("stdout differs from %s at line %zu", plan->expected_stdout,
                                   result->stdout_mismatch);
    else if (result->stderr_mismatch && equal(plan->expected_stderr, "/dev/null"))
        burst->failure = xstrdup("it printed on stderr, where nothing is expected");
    else if (result->stderr_mismatch)
        burst->failure = xasprintf("stderr differs from %s at line %zu", plan->expected_stderr,
                                   result->stderr_mismatch);
}

static struct error *run_pass(struct runner *runner, struct pass *pass, unsigned most,
                              struct burst *burst)
{
    const struct plan *plan = runner->job.plan;
    burst->rounds = 0;
    TRY(process_env_check_folder(&pass->launch.env));
    TRY(preparation_run(&runner->preparation, &runner->job));
    if (signals_received())
        return NULL;

    double slowdown = pass->kind == PASS_SIMULATED ? SIMULATION_SLOWDOWN : 1;
    struct pass_request request = {
        .input = runner->input,
        .output = runner->output,
        .most_runs = plan->prepare ? 1 : most,
        .timeout = fmin(plan->timeout * slowdown, LONGEST_TIMEOUT),
        .kill_leftovers = true,
    };
    struct pass_result result;
    TRY(pass_run(pass, request, &result));
    if (signals_received()) {
        /* The last run may have ended because of the signal, so it does not count. */
        burst->rounds = result.runs - 1;
        return NULL;
    }
    burst->rounds = result.runs;
    judge_last_run(plan, &result, request.timeout, burst);
    free(TAKE(pass->failure));
    if (pass->kind == PASS_SIMULATED)
        pass->failure = TAKE(burst->failure);
    return NULL;
}

/* WHAT is "run" or "warm-up", and NUMBER says which one failed. */
static void note_failure(struct runner *runner, enum context_key key, const char *what,
                         unsigned number, const char *failure)
{
    struct job *job = &runner->job;
    job_note(job, key, "%u: %s", number, failure);
    runner->tally.failures++;
    if (runner->tally.failures > MOST_FAILURE_WARNINGS)
        return;
    bool is_last_warning = runner->tally.failures == MOST_FAILURE_WARNINGS;
    warner_say(job->warner, "%s: %s %u failed: %s%s", job->name, what, number, failure,
               is_last_warning ? "; further failures are only recorded" : "");
    if (runner->usual_folder && runner->tally.failures == 1)
        warner_say(job->warner,
                   "cabal bench would run %s in %s; if it reads files there, start ghc-perf in "
                   "that folder, or give it to the suite as 'directory'",
                   job->name, runner->usual_folder);
}

static void note_disturbances(struct runner *runner, const struct burst *burst)
{
    struct job *job = &runner->job;
    if (burst->ignored_failure && !burst->failure) {
        runner->ignored_failures++;
        job_note(job, KEY_IGNORED_FAILURE, "%s", burst->ignored_failure);
    }
    if (burst->killed_leftovers && job_note(job, KEY_DISTURBED, DISTURBED_BY_LEFTOVERS))
        warner_say(
            job->warner,
            "%s left processes running; they were killed, and their time is not in the figures",
            job->name);
    if (burst->suspended && job_note(job, KEY_DISTURBED, "the program was suspended"))
        warner_say(job->warner, "%s was suspended during a run, whose wall times are left out",
                   job->name);
}

struct error *runner_warm_up(struct runner *runner, unsigned most)
{
    AUTO(burst_deinit) struct burst burst = {0};
    runner->job.warming_up = true;
    TRY(run_pass(runner, main_pass_of(&runner->job), most, &burst));
    runner->tally.warmups += (unsigned)burst.rounds;
    if (burst.failure)
        note_failure(runner, KEY_FAILED_WARMUP, "warm-up", runner->tally.warmups, burst.failure);
    return NULL;
}

/* INDEX is the round's place in its burst. */
static void record_round(struct runner *runner, size_t index)
{
    for (size_t i = 0; i < runner->job.passes.count; i++) {
        const struct pass *pass = runner->job.passes.items[i];
        for (size_t j = 0; j < pass->collectors.count; j++) {
            struct collector *collector = pass->collectors.items[j];
            if (collector->type->record)
                collector->type->record(collector, spawner_outcome(&pass->spawner, index));
        }
    }
    runner->tally.good++;
}

/* Under --ignore-failure, a further pass counts only if it ended as the main pass did. */
static void compare_endings(const struct job *job, struct burst *burst)
{
    int main_status = spawner_last_outcome(&main_pass_of(job)->spawner)->status;
    for (size_t i = 1; i < job->passes.count && !burst->failure; i++) {
        struct pass *pass = job->passes.items[i];
        if (pass->failure || spawner_last_outcome(&pass->spawner)->status == main_status)
            continue;
        char *failure = xstrdup("its passes ended differently");
        if (pass->kind == PASS_SIMULATED)
            pass->failure = failure;
        else
            burst->failure = failure;
    }
}

/* The main pass is run last, so that any files which the program leaves are from that run. */
static struct error *run_all_passes(struct runner *runner, unsigned most, struct burst *burst)
{
    const struct job *job = &runner->job;
    if (job->passes.count > 1)
        most = 1;
    for (size_t i = job->passes.count; i-- > 0;) {
        TRY(run_pass(runner, job->passes.items[i], most, burst));
        if (!burst->rounds || burst->failure)
            return NULL;
    }
    compare_endings(job, burst);
    return NULL;
}

struct error *runner_measure(struct runner *runner, unsigned most)
{
    AUTO(burst_deinit) struct burst burst = {0};
    runner->job.warming_up = false;
    TRY(run_all_passes(runner, most, &burst));
    for (size_t i = 0; i < burst.rounds; i++) {
        runner->tally.rounds++;
        runner->job.round = runner->tally.rounds;
        results_add(runner->job.results, runner->round_label, number_natural(runner->tally.rounds));
        if (burst.failure && i + 1 == burst.rounds)
            note_failure(runner, KEY_FAILED_RUN, "run", runner->tally.rounds, burst.failure);
        else
            record_round(runner, i);
    }
    note_disturbances(runner, &burst);
    return NULL;
}

void runner_forget_preparation(struct runner *runner)
{
    runner->preparation.is_fresh = false;
}

struct runner_tally runner_tally(const struct runner *runner)
{
    return runner->tally;
}

static struct program_stamps stamps_of(const struct job *job)
{
    const struct launch *launch = &main_pass_of(job)->launch;
    AUTO_FREE char *launched = launch_resolve(launch, launch->path);
    return (struct program_stamps){.launched = file_stamp_of(launched),
                                   .executable = file_stamp_of(job->target.executable)};
}

/*
 * Notes whether the program was replaced between runs, as when it is rebuilt in another window. A
 * single run cannot be affected by that, and with --prepare the program is checked before each run.
 */
static void note_replacement(struct runner *runner)
{
    struct job *job = &runner->job;
    if (runner->tally.rounds < 2 || job->plan->prepare)
        return;
    struct program_stamps now = stamps_of(job);
    bool unchanged = file_stamps_equal(now.launched, runner->stamps.launched) &&
                     file_stamps_equal(now.executable, runner->stamps.executable);
    if (!unchanged && job_note(job, KEY_DISTURBED, DISTURBED_BY_CHANGE))
        warner_say(
            job->warner,
            "%s was replaced while it was measured, so its runs may not all be of one program",
            job->name);
}

struct error *runner_finish(struct runner *runner, struct error *stop)
{
    struct job *job = &runner->job;
    stop = error_first(stop, process_env_check_folder(&job->base.env));
    note_replacement(runner);
    if (runner->ignored_failures && runner->ignored_failures < runner->tally.good)
        job_note(job, KEY_IGNORED_FAILURE, SOME_RUNS_SUCCEEDED);
    if (signals_received() || stop) {
        AUTO_FREE char *cause = stop ? xstrdup("an error") : signal_name(signals_received());
        job_note(job, KEY_INTERRUPTED, "partial: %s came after %u run%s", cause,
                 runner->tally.rounds, plural(runner->tally.rounds));
    }
    const struct pass *main_pass = main_pass_of(job);
    for (size_t i = 0; i < main_pass->collectors.count; i++) {
        struct collector *collector = main_pass->collectors.items[i];
        if (collector->type->finish)
            collector->type->finish(collector);
    }
    results_share_context(job->results, job->name);
    return error_first(stop, TAKE(job->missing_figures));
}

/* PATH may be NULL, and then nothing is expected. */
static struct error *expect(const struct job *job, const char *path, struct expected_file *file,
                            struct expectation *expectation)
{
    if (!path)
        return NULL;
    TRY(file_read_in(job->base.env.folder, path, &file->bytes));
    file->text = strbuf_span(&file->bytes);
    *expectation = (struct expectation){.text = &file->text,
                                        .ignores_line_breaks = job->plan->ignores_line_breaks};
    return NULL;
}

static struct error *set_up_streams(struct runner *runner, const struct runner_setup *setup)
{
    const struct plan *plan = setup->plan;
    runner->input = setup->input;
    runner->output = (struct output_setup){.target = plan->stdout_target,
                                           .stdout_is_taken = plan->stdout_is_taken,
                                           .before_write = setup->before_output};
    TRY(error_at(expect(&runner->job, plan->expected_stdout, &runner->expected_stdout,
                        &runner->output.expected_stdout),
                 "--expect-stdout"));
    return expect(&runner->job, plan->expected_stderr, &runner->expected_stderr,
                  &runner->output.expected_stderr);
}

static struct error *set_up_passes(struct job *job, const struct collector_type *extra)
{
    if (extra)
        TRY(extra->setup(extra, job, main_pass_of(job)));
    /* A collector may add passes, which this loop then reaches too. */
    for (size_t i = 0; i < job->passes.count; i++)
        TRY(collectors_set_up(job, job->passes.items[i]));
    for (size_t i = 0; i < job->passes.count; i++)
        TRY(pass_start(job, job->passes.items[i]));
    return NULL;
}

static struct error *set_up(struct runner *runner, const struct runner_setup *setup,
                            const char *batch_id)
{
    struct job *job = &runner->job;
    TRY(set_up_streams(runner, setup));
    /* --prepare may build the program, so it is run once before we look for the program. */
    TRY(preparation_init(&runner->preparation, job));
    struct compile_options compiling = setup->compiling;
    compiling.warner = job->warner;
    compiling.usual_folder = &runner->usual_folder;
    TRY(compile_program(&job->words, &job->base, job->plan, compiling, &job->built_with));
    struct pass *main_pass;
    TRY(pass_create(job, PASS_MAIN, &main_pass));
    launch_inspect(&main_pass->launch, &job->target);
    runner->stamps = stamps_of(job);

    job->batch_id = batch_id;
    results_open_batch(job->results, job->name, batch_id);
    job_describe(job, setup->command);
    AUTO_FREE char *input = input_describe(setup->input);
    job_add_context(job, KEY_STDIN, input);
    TRY(set_up_passes(job, setup->extra));
    runner->round_label = results_round_label(job->results, job->name);
    return NULL;
}

struct error *runner_create(const struct runner_setup *setup, const char *batch_id,
                            struct runner **created)
{
    struct runner *runner = xcalloc(1, sizeof *runner);
    struct job *job = &runner->job;
    *job = (struct job){.plan = setup->plan,
                        .name = setup->name,
                        .warner = setup->warner,
                        .results = setup->results,
                        .extra_data = setup->extra_data};
    strvec_extend(&job->words, setup->words);
    if (setup->base)
        launch_init_copy(&job->base, setup->base);
    else
        launch_init(&job->base, NULL);
    struct error *error = set_up(runner, setup, batch_id);
    if (error) {
        runner_destroy(runner);
        return error;
    }
    *created = runner;
    return NULL;
}

void runner_destroy(struct runner *runner)
{
    if (!runner)
        return;
    struct job *job = &runner->job;
    /* A later pass may borrow from an earlier one, so they go in reverse. */
    for (size_t i = job->passes.count; i-- > 0;)
        pass_destroy(job->passes.items[i]);
    free(job->passes.items);
    preparation_deinit(&runner->preparation);
    strvec_deinit(&job->words);
    free(job->built_with);
    launch_deinit(&job->base);
    target_deinit(&job->target);
    interner_deinit(&job->notes);
    error_destroy(job->missing_figures);
    strbuf_deinit(&runner->expected_stdout.bytes);
    strbuf_deinit(&runner->expected_stderr.bytes);
    free(runner->usual_folder);
    free(runner);
}
