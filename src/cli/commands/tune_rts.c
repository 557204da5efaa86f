/* ghc-perf tune rts: find the flags of the garbage collector that suit a program. */
#include "cli/console.h"
#include "cli/measuring.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/render/tune/runtime.h"

struct tune_rts_options {
    struct measure_options measure;
    struct rts_tuning_request request;
};

static void show_progress(void *plan, const char *message)
{
    console_progress(plan_shares_terminal(plan), "%s", message);
}

static struct error *tune_rts(void *data, char **operands, int *status)
{
    struct tune_rts_options *options = data;
    struct measure_options *measure = &options->measure;
    struct plan *plan = &measure->plan;
    if (!operands[0] && !plan->cabal.count)
        return error_new("no program to tune; try 'ghc-perf tune rts ./Program'");
    plan->needs_fixed_work = true;
    plan_hide_stdout(plan, report_is_for_programs(measure->report.format));
    AUTO(invocation_deinit) struct invocation invocation;
    TRY(invocation_init_words(&invocation, plan, operands));
    TRY(plan_check_files(plan, NULL, (struct other_files){.program = invocation.path}));
    AUTO(input_deinit) struct input input;
    TRY(input_init(&input, NULL, plan->stdin_path));
    struct runner_setup setup = invocation_setup(
        &invocation, interleaved_on_console(measure, (struct precision_goal){0}).shared);
    setup.input = &input;

    struct warner progress = {.warn = show_progress, .data = plan};
    struct rts_tuning_request request = options->request;
    request.progress = measure->quiet ? NULL : &progress;
    AUTO(rts_tuning_deinit) struct rts_tuning tuning;
    struct error *error = rts_tuning_init(&tuning, &setup, &request);
    console_clear_progress();
    *status = status_after(false);
    if (signals_received()) {
        error_destroy(error);
        console_say("interrupted before any flags were confirmed");
        return NULL;
    }
    TRY(error);
    AUTO_STRBUF(report);
    struct style style = report_style(&measure->report);
    rts_tuning_render(&report, &style, &tuning, measure->report.all);
    return console_print(&report);
}

#define FIELD(name) offsetof(struct tune_rts_options, name)

static const struct option_spec own_options[] = {
    {"metric", 'm', "NAME", option_text, FIELD(request.metric),
     "what to improve: wall_seconds (the default), pauses, memory, or any other metric"},
    {"max-time", 0, "SECONDS", option_seconds, FIELD(request.max_time),
     "end all runs after this long (default 300)"},
    {"max-memory", 0, "SIZE", option_bytes, FIELD(request.max_memory),
     "drop flags with which the program takes more, such as 500M or 2G (default: half of what is "
     "available)"},
    {"all", 0, NULL, option_flag, FIELD(measure.report.all), "list all the flags that were tried"},
    {0},
};

const struct command tune_rts_command = {
    .name = "tune rts",
    .usage = "[OPTION...] [--] PROGRAM [ARG...]",
    .purpose = "find the flags of the garbage collector that suit a program",
    .details = "Try sizes of the nursery, -F, -n, and parallel, idle, compacting and non-moving "
               "collection, however the program was linked. The best flags are confirmed in fresh "
               "runs, whose pairs -r fixes, and must leave the output as it is. It takes up to "
               "90 runs, or 150 with -N.",
    .groups = (const struct option_group[]){{own_options, 0},
                                            {format_options, FIELD(measure.report)},
                                            {plan_options, FIELD(measure.plan)},
                                            {quiet_options, FIELD(measure)},
                                            {0}},
    .takes_program = true,
    .options_size = sizeof(struct tune_rts_options),
    .run = tune_rts,
    .release = measure_options_release,
};
