/* ghc-perf profile: measure, and sample stacks. */
#include <signal.h>
#include <unistd.h>

#include "cli/console.h"
#include "cli/measuring.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/sampling/profiling.h"

struct profile_options {
    struct measure_options measure;
    struct sampling_plan sampling;
    unsigned pid;
    double duration;
};

/* Whether the plan has an option about starting a program, as all but --name and --param are. */
static bool starts_programs(const struct plan *plan)
{
    return plan->repeat || plan->warmup || plan->timeout > 0 || plan->prepare || plan->stdin_path ||
           plan->stdout_target || plan->expected_stdout || plan->metrics_path || plan->shell ||
           plan->cpus || plan->rts_flags || plan->ghc || plan->cabal.count || plan->events.count ||
           plan->rts || plan->default_events || plan->passes || plan->cachegrind || plan->no_aslr ||
           plan->ignore_failure;
}

static struct error *attach(struct profile_options *options, char **operands)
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
        .sampling = &options->sampling,
        .warner = &console_warner,
    };
    AUTO_FREE char *default_path = NULL;
    TRY(choose_output(measure, attachment.name, NULL, &default_path));
    if (!measure->quiet && options->duration == 0)
        attachment.narrator = &console_narrator;
    AUTO_RESULTS(results);
    TRY(profile_attached(&attachment, &results));
    return save_and_report(measure, &results, "the profile is");
}

static struct error *profile(void *data, char **operands, int *status)
{
    struct profile_options *options = data;
    const char *output = options->measure.destination.path;
    options->measure.summarize = !output || !atomic_file_is_stdout(output);
    options->sampling.prefers_haskell_stacks = options->measure.report.own.count > 0;
    if (options->pid) {
        struct error *error = attach(options, operands);
        /* Ctrl-C is the usual way to end this, so it does not count as an interruption. */
        *status = signals_received() == SIGINT ? STATUS_DONE : status_after(false);
        return error;
    }
    if (options->duration > 0)
        return error_new("--duration goes with -p; to limit a run, use --timeout");
    return measure_program(&options->measure, &options->sampling, operands, status);
}

#define FIELD(name) offsetof(struct profile_options, name)

static const struct option_spec own_options[] = {
    {"pid", 'p', "PID", option_positive, FIELD(pid), "sample a running process, until Ctrl-C"},
    {"duration", 0, "SECONDS", option_seconds, FIELD(duration), "with -p, stop after this long"},
    {0},
};

const struct command profile_command = {
    .name = "profile",
    .usage = "[OPTION...] [--] PROGRAM [ARG...]",
    .purpose = "measure a program, and say where its time goes",
    .details = "Run PROGRAM as 'run' does while sampling its stacks, and report its time by "
               "activity (mutator, GC, ...), "
               "function, module and package. It needs no special build, and no root.",
    .groups = (const struct option_group[]){{sampling_options, FIELD(sampling)},
                                            {own_options, 0},
                                            {view_options, FIELD(measure.report)},
                                            {plan_options, FIELD(measure.plan)},
                                            {output_options, FIELD(measure.destination)},
                                            {saving_options, FIELD(measure.destination)},
                                            {format_options, FIELD(measure.report)},
                                            {detail_options, FIELD(measure.report)},
                                            {summarize_options, FIELD(measure)},
                                            {quiet_options, FIELD(measure)},
                                            {0}},
    .takes_program = true,
    .options_size = sizeof(struct profile_options),
    .run = profile,
    .release = measure_options_release,
};
