#include "run/pass.h"

#include <errno.h>
#include <sys/personality.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/linux/cpu_list.h"
#include "ghc-perf/results/context.h"

struct error *pass_create(struct job *job, enum pass_kind kind, struct pass **pass)
{
    struct launch launch;
    TRY(launch_init(&launch, job->words.items));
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
        if (collector->ops->destroy)
            collector->ops->destroy(collector);
        free(collector);
    }
    free(pass->collectors.items);
    free(pass->failure);
    launch_deinit(&pass->launch);
    free(pass);
}

/* The spawner inherits our personality, and the program inherits the spawner's. */
static struct error *start_without_aslr(struct job *job, struct pass *pass)
{
    int before = personality(0xffffffff);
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
    TRY(job->plan->no_aslr ? start_without_aslr(job, pass)
                           : spawner_start(&pass->spawner, &pass->launch));
    if (job->plan->cpus)
        TRY(cpu_list_pin(pass->spawner.pid, job->plan->cpus));
    for (size_t i = 0; i < pass->collectors.count; i++)
        if (pass->collectors.items[i]->ops->attach)
            TRY(pass->collectors.items[i]->ops->attach(pass->collectors.items[i]));
    return NULL;
}

/* Runs can share one request, which spares two context switches each, if nothing happens between.
 */
static bool can_burst(const struct pass *pass, const struct pass_streams *streams)
{
    for (size_t i = 0; i < pass->collectors.count; i++)
        if (pass->collectors.items[i]->ops->before_run || pass->collectors.items[i]->ops->after_run)
            return false;
    return !output_needs_each_run(&streams->output) &&
           !(streams->input && input_needs_each_run(streams->input));
}

static struct error *prepare_collectors(struct pass *pass)
{
    for (size_t i = 0; i < pass->collectors.count; i++) {
        struct collector *collector = pass->collectors.items[i];
        if (collector->ops->between_runs)
            TRY(collector->ops->between_runs(collector));
        if (collector->ops->before_run)
            TRY(collector->ops->before_run(collector));
    }
    return NULL;
}

static struct error *start_failure(const struct pass *pass, int code)
{
    errno = code;
    struct error *error = error_errno("cannot run %s", pass->launch.path);
    if (code == ENOEXEC)
        return error_hint(error, "a script needs a #! line, or --shell");
    if (code == ENOENT && path_exists(pass->launch.path))
        return error_hint(error, "the interpreter or loader that it names is missing");
    return error;
}

static struct error *await_runs(struct pass *pass, struct output *output,
                                const struct spawn_outcome **last)
{
    output_started(output);
    output_pump(output, pass->spawner.socket, pass->spawner.pid, &pass->watch);
    TRY(spawner_receive(&pass->spawner));
    output_drain(output);
    *last = spawner_outcome(&pass->spawner, pass->spawner.outcome_count - 1);
    if ((*last)->start_errno)
        return start_failure(pass, (*last)->start_errno);
    signals_note((*last)->stop_signal);
    for (size_t i = 0; i < pass->collectors.count; i++)
        if (pass->collectors.items[i]->ops->after_run)
            pass->collectors.items[i]->ops->after_run(pass->collectors.items[i], *last);
    return NULL;
}

static struct error *end_leftovers(struct pass *pass, struct output *output, bool *killed)
{
    TRY(spawner_sweep(&pass->spawner));
    output_pump(output, pass->spawner.socket, pass->spawner.pid, &pass->watch);
    output_drain(output);
    return spawner_receive_sweep(&pass->spawner, killed);
}

struct error *pass_run(struct pass *pass, struct pass_streams streams, unsigned runs,
                       double timeout, bool sweep, struct pass_result *result)
{
    *result = (struct pass_result){0};
    streams.output.filter = pass->filter;
    runs = can_burst(pass, &streams) ? runs : 1;
    TRY(prepare_collectors(pass));
    AUTO_CLOSE int input = -1;
    if (streams.input)
        TRY(input_open(streams.input, &input));
    AUTO(output_close) struct output output;
    TRY(output_open(&output, &streams.output));
    TRY(spawner_run(&pass->spawner, runs, timeout, pass->inspect,
                    (int[]){input, output.child_stdout, output.child_stderr}));
    const struct spawn_outcome *last = NULL;
    TRY(await_runs(pass, &output, &last));
    if (sweep && (last->flags & OUTCOME_LEFTOVERS))
        TRY(end_leftovers(pass, &output, &result->killed_leftovers));
    result->mismatch_line = output_mismatch(&output);
    return output_check_saved(&output);
}
