#include "cli/profiling.h"

#include <signal.h>

#include "cli/console.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/signals.h"

const struct option_spec attach_options[] = {
    {"pid", 'p', "PID", option_positive, offsetof(struct profiling_options, pid),
     "sample a running process, until Ctrl-C"},
    {"duration", 0, "SECONDS", option_seconds, offsetof(struct profiling_options, duration),
     "with -p, stop after this long"},
    {0},
};

/* Whether the plan has an option about starting a program, as all but --name and --param are. */
static bool starts_programs(const struct plan *plan)
{
    return plan->repeat || plan->warmup || plan->timeout > 0 || plan->prepare || plan->stdin_path ||
           plan->stdout_target || plan->expected_stdout || plan->metrics_path || plan->shell ||
           plan->cpus || plan->rts_flags || plan->ghc || plan->cabal.count || plan->events.count ||
           plan->rts || plan->default_events || plan->passes || plan->cachegrind || plan->no_aslr ||
           plan->ignore_failure || plan->gc_trace;
}

static struct error *attach_to_process(struct profiling_options *options,
                                       attached_profiler *profile, const void *plan,
                                       char **operands)
{
    struct measure_options *measure = &options->measure;
    if (*operands || starts_programs(&measure->plan))
        return error_new("-p samples a program that is already running, so it takes no PROGRAM and "
                         "no option about runs");
    AUTO_FREE char *name = NULL;
    TRY(attachment_name((pid_t)options->pid, &name));
    struct attachment attachment = {
        .pid = (pid_t)options->pid,
        .duration = options->duration,
        .name = measure->plan.name ? measure->plan.name : name,
        .plan = &measure->plan,
        .warner = &console_warner,
    };
    AUTO_FREE char *default_path = NULL;
    TRY(choose_output(measure, attachment.name, NULL, &default_path));
    if (!measure->quiet && options->duration == 0)
        attachment.narrator = &console_narrator;
    AUTO_RESULTS(results);
    TRY(profile(attachment, plan, &results));
    return save_and_report(measure, &results, "the profile is");
}

struct error *profile_program(struct profiling_options *options, struct profiler profiler,
                              attached_profiler *attach, char **operands, int *status)
{
    const char *output = options->measure.destination.path;
    options->measure.summarize = !output || !atomic_file_is_stdout(output);
    if (options->pid) {
        struct error *error = attach_to_process(options, attach, profiler.plan, operands);
        /* Ctrl-C is the usual way to end this, so it does not count as an interruption. */
        *status = signals_received() == SIGINT ? STATUS_DONE : status_after(false);
        return error;
    }
    if (options->duration > 0)
        return error_new("--duration goes with -p; to limit a run, use --timeout");
    return measure_program(&options->measure, profiler, operands, status);
}
