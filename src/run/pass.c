#include "ghc-perf/run/pass.h"

#include <errno.h>
#include <sys/personality.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/ghc/build/source.h"
#include "ghc-perf/linux/cpu_list.h"
#include "ghc-perf/run/collector.h"

/* Given this, personality() only returns the current setting. */
#define PERSONALITY_QUERY 0xffffffff

struct error *pass_create(struct job *job, enum pass_kind kind, struct pass **pass)
{
    struct launch launch;
    TRY(launch_init_program(&launch, &job->base, job->words.items));
    *pass = xcalloc(1, sizeof **pass);
    **pass = (struct pass){.kind = kind, .launch = launch};
    ARRAY_PUSH(job->passes, *pass);
    return NULL;
}

void pass_destroy(struct pass *pass)
{
    if (!pass)
        return;
    spawner_stop(&pass->spawner);
    for (size_t i = 0; i < pass->collectors.count; i++) {
        struct collector *collector = pass->collectors.items[i];
        if (collector->type->destroy)
            collector->type->destroy(collector);
        free(collector);
    }
    free(pass->collectors.items);
    free(pass->failure);
    free(pass->injection);
    strvec_deinit(&pass->rts_flags);
    launch_deinit(&pass->launch);
    free(pass);
}

void *pass_add_collector(struct pass *pass, const struct collector_type *type, struct job *job)
{
    struct collector *collector = xcalloc(1, type->size);
    *collector = (struct collector){.type = type, .job = job, .pass = pass};
    ARRAY_PUSH(pass->collectors, collector);
    return collector;
}

/* The spawner inherits our personality, and the program inherits the spawner's. */
static struct error *start_without_aslr(struct job *job, struct pass *pass)
{
    int before = personality(PERSONALITY_QUERY);
    bool granted = before >= 0 && personality((unsigned long)before | ADDR_NO_RANDOMIZE) >= 0;
    if (granted)
        job_note(job, KEY_ASLR, "off");
    else if (job_note(job, KEY_ASLR, "on"))
        warner_say(job->warner, "--no-aslr: ASLR stays on, as personality() was refused; in a "
                                "container, allow that call in the seccomp profile");
    struct error *error = spawner_start(&pass->spawner, &pass->launch);
    if (granted)
        personality((unsigned long)before);
    return error;
}

struct error *pass_start(struct job *job, struct pass *pass)
{
    if (job->plan->no_aslr)
        TRY(start_without_aslr(job, pass));
    else
        TRY(spawner_start(&pass->spawner, &pass->launch));
    if (pass->injection && !pass->has_tracer)
        TRY(spawner_set_injection(&pass->spawner, pass->injection));
    if (job->plan->cpus)
        TRY(cpu_list_pin(pass->spawner.pid, job->plan->cpus));
    for (size_t i = 0; i < pass->collectors.count; i++) {
        struct collector *collector = pass->collectors.items[i];
        if (collector->type->attach)
            TRY(collector->type->attach(collector));
    }
    return NULL;
}

/*
 * Whether several runs can share one request to the spawner, which saves two context switches for
 * each. They can if we have nothing to do between them.
 */
static bool can_share_request(const struct pass *pass, const struct pass_request *request)
{
    for (size_t i = 0; i < pass->collectors.count; i++) {
        const struct collector_type *type = pass->collectors.items[i]->type;
        if (type->before_run || type->after_run)
            return false;
    }
    return !output_needs_each_run(&request->output) && !input_needs_each_run(request->input);
}

static struct error *prepare_collectors(struct pass *pass)
{
    for (size_t i = 0; i < pass->collectors.count; i++) {
        struct collector *collector = pass->collectors.items[i];
        if (collector->type->before_burst)
            TRY(collector->type->before_burst(collector));
        if (collector->type->before_run)
            TRY(collector->type->before_run(collector));
    }
    return NULL;
}

/* CODE is the errno of the spawner's execve. */
static struct error *start_failure(const struct launch *launch, int code)
{
    AUTO_FREE char *file = launch_resolve(launch, launch->path);
    errno = code;
    struct error *error = error_errno("cannot run %s", launch->path);
    if (code == ENOEXEC && is_haskell_file_name(launch->path))
        return error_hint(error, "to have it built, take its run bit away with chmod -x");
    if (code == ENOEXEC)
        return error_hint(error, "a script needs a #! line, or --shell");
    if (code == ENOENT && path_exists(file))
        return error_hint(error, "the interpreter or loader that it names is missing");
    return error;
}

static struct error *await_runs(struct pass *pass, struct output *output)
{
    output_close_child_ends(output);
    output_pump(output, pass->spawner.socket, pass->spawner.pid, &pass->watch);
    TRY(spawner_receive(&pass->spawner));
    output_drain(output);
    const struct spawn_outcome *last = spawner_last_outcome(&pass->spawner);
    if (last->start_errno)
        return start_failure(&pass->launch, last->start_errno);
    if (last->flags & OUTCOME_NOT_INJECTED)
        return error_new("%s: " INJECTION_MISSED, pass->launch.path);
    signals_note(last->stop_signal);
    for (size_t i = 0; i < pass->collectors.count; i++) {
        struct collector *collector = pass->collectors.items[i];
        if (collector->type->after_run)
            collector->type->after_run(collector, last);
    }
    return NULL;
}

static struct error *end_leftovers(struct pass *pass, struct output *output, bool *killed)
{
    TRY(spawner_sweep(&pass->spawner));
    output_pump(output, pass->spawner.socket, pass->spawner.pid, &pass->watch);
    output_drain(output);
    return spawner_receive_sweep(&pass->spawner, killed);
}

struct error *pass_run(struct pass *pass, struct pass_request request, struct pass_result *result)
{
    request.output.launch = &pass->launch;
    request.output.filter = pass->filter;
    request.output.timings = pass->timings;
    unsigned runs = can_share_request(pass, &request) ? request.most_runs : 1;
    TRY(prepare_collectors(pass));
    AUTO_CLOSE int input = -1;
    TRY(input_open(request.input, &input));
    AUTO(output_close) struct output output;
    TRY(output_open(&output, &request.output));
    const int streams[] = {input, output.child_stdout, output.child_stderr};
    TRY(spawner_run(&pass->spawner, runs, request.timeout, pass->inspections, streams));
    TRY(await_runs(pass, &output));

    *result = (struct pass_result){.runs = pass->spawner.outcome_count,
                                   .last = spawner_last_outcome(&pass->spawner)};
    if (request.kill_leftovers && (result->last->flags & OUTCOME_LEFTOVERS))
        TRY(end_leftovers(pass, &output, &result->killed_leftovers));
    output_flush(&output);
    result->stdout_mismatch = expectation_mismatch(&output.setup.expected_stdout);
    result->stderr_mismatch = expectation_mismatch(&output.setup.expected_stderr);
    return output_check_saved(&output);
}
