/* ghc-perf tune ghc: find the compiler's flags that cure a program. */
#include "cli/console.h"
#include "cli/measuring.h"
#include "ghc-perf/analysis/profiles.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/render/tune/compiler.h"
#include "ghc-perf/sampling/profiling.h"

enum { DEFAULT_MOST_BUILDS = 50 };

struct tune_ghc_options {
    struct measure_options measure;
    struct compiler_request request;
};

static struct error *profile_allocation(struct runner_setup setup, double seconds)
{
    struct sampling_plan sampling = {.event = ALLOCATION_EVENT, .for_explain = true};
    setup.extra = &sampling_collector;
    setup.extra_data = &sampling;
    unsigned runs = runs_for_a_profile((struct run_times){.cpu = seconds, .wall = seconds});
    return profile_in_extra_runs(setup, runs, MOST_PROFILING_SECONDS, NULL);
}

/* The program of --build need not exist yet, so it is not looked for. */
static struct error *read_built_program(const struct tune_ghc_options *options, char **operands,
                                        struct invocation *invocation)
{
    const struct plan *plan = &options->measure.plan;
    if (plan->cabal.count)
        return error_new("give --build or --cabal, but not both");
    if (!strstr(options->request.command, FLAGS_PLACEHOLDER))
        return error_new("--build needs " FLAGS_PLACEHOLDER " where GHC's flags go, as in "
                         "--build 'ghc -O " FLAGS_PLACEHOLDER " Main.hs'");
    if (!operands[0] || is_haskell_file_name(operands[0]))
        return error_new("with --build, give the program that the command builds, such as ./Main");
    strvec_extend(&invocation->words, operands);
    invocation->text = words_quote(operands);
    invocation->name = xstrdup(plan->name ? plan->name : path_base(operands[0]));
    invocation->path = xstrdup(operands[0]);
    return NULL;
}

static struct error *read_operands(const struct tune_ghc_options *options, char **operands,
                                   struct invocation *invocation)
{
    const struct plan *plan = &options->measure.plan;
    if (plan->shell)
        return error_new("--shell does not go with tune ghc, which must run each build itself");
    if (options->request.command)
        return read_built_program(options, operands, invocation);
    if (!operands[0] && !plan->cabal.count)
        return error_new(
            "give a source, as in: ghc-perf tune ghc Main.hs; or use --cabal or --build");
    TRY(invocation_init_words(invocation, plan, operands));
    const char *source = invocation->words.items[0];
    if (source_kind_of(NULL, source) != SOURCE_NONE)
        return NULL;
    if (is_haskell_file_name(source))
        return error_new("%s has a run bit, and so counts as a script; remove that with chmod a-x",
                         source);
    return error_new("%s is not a source; give a .hs file or --cabal TARGET, or say how it is "
                     "built with --build 'CMD " FLAGS_PLACEHOLDER "'",
                     source);
}

static struct error *print_report(const struct report_options *report,
                                  const struct compiler_tuning *tuning)
{
    AUTO_STRBUF(out);
    struct style style = report_style(report);
    if (style.format == REPORT_JSON)
        compiler_tuning_render_json(&out, tuning);
    else
        compiler_tuning_render(&out, &style, tuning);
    return console_print(&out);
}

static struct error *tune_ghc(void *data, char **operands, int *status)
{
    struct tune_ghc_options *options = data;
    struct plan *plan = &options->measure.plan;
    AUTO(invocation_deinit) struct invocation invocation = {0};
    TRY(read_operands(options, operands, &invocation));
    plan->needs_fixed_work = true;
    plan_hide_stdout(plan, report_is_for_programs(options->measure.report.format));
    TRY(check_paths(plan, &invocation, &(struct destination){0}, NULL));
    AUTO(input_deinit) struct input input = {0};
    TRY(input_init(&input, NULL, plan->stdin_path));

    struct compiler_request *request = &options->request;
    struct runner_setup setup = {.plan = plan, .input = &input, .warner = &console_warner};
    request->setup = invocation_setup(&invocation, setup);
    request->narrator = options->measure.quiet ? NULL : &console_narrator;
    request->profile_allocation = profile_allocation;
    if (!request->most_builds)
        request->most_builds = DEFAULT_MOST_BUILDS;
    AUTO(compiler_tuning_deinit) struct compiler_tuning tuning;
    struct error *error = compiler_tune(request, &tuning);
    *status = status_after(false);
    if (signals_received()) {
        error_destroy(error);
        return NULL;
    }
    TRY(error);
    return print_report(&options->measure.report, &tuning);
}

#define FIELD(name) offsetof(struct tune_ghc_options, name)

static const struct option_spec own_options[] = {
    {"build", 0, "CMD", option_text, FIELD(request.command),
     "build with this shell command, in a copy of the working folder; GHC's flags take the place "
     "of " FLAGS_PLACEHOLDER ", and the operands are the program that it builds"},
    {"build-timeout", 0, "SECONDS", option_seconds, FIELD(request.build_timeout),
     "skip a build that takes longer (default: ten times the first, and at least 30 s)"},
    {"max-builds", 0, "N", option_positive, FIELD(request.most_builds),
     "stop bisecting once N builds have been made (default 50)"},
    {"core-dir", 0, "DIR", option_text, FIELD(request.core_folder),
     "keep the Core dumps in DIR, and not in the cache"},
    {0},
};

const struct command tune_ghc_command = {
    .name = "tune ghc",
    .usage = "[OPTION...] SOURCE [ARG...]",
    .purpose = "find the compiler's flags that cure a program",
    .details =
        "Build a .hs file, a target of --cabal or the program of --build at each level of"
        " optimisation and in the profiling ways. Then bisect to the smallest set of GHC's flags"
        " that saves allocation, live data or CPU time, and to the modules that need it. The report"
        " has the OPTIONS_GHC pragma, and what changed in the Core. Nothing is built in your own"
        " folder.",
    .groups = (const struct option_group[]){{own_options, 0},
                                            {format_options, FIELD(measure.report)},
                                            {plan_options, FIELD(measure.plan)},
                                            {quiet_options, FIELD(measure)},
                                            {0}},
    .takes_program = true,
    .options_size = sizeof(struct tune_ghc_options),
    .run = tune_ghc,
    .release = measure_options_release,
};
