/* ghc-perf explain: why it is slow, or slower. */
#include <unistd.h>

#include "cli/comparing.h"
#include "cli/console.h"
#include "cli/explaining.h"
#include "cli/measuring.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/ghc/build/source.h"
#include "ghc-perf/render/explanation.h"
#include "ghc-perf/run/collector.h"

#define DEFAULT_MAX_TIME 5.0
enum { ROUNDS_OF_ONE_COMMAND = 3 };

struct explain_options {
    struct measure_options measure;
    struct precision_goal goal;
    unsigned frequency;
    bool no_cures;
};

static bool names_results(const char *operand)
{
    if (source_kind_of(NULL, operand) != SOURCE_NONE)
        return false;
    return equal(operand, "-") || path_is_folder(operand) ||
           (path_exists(operand) && access(operand, X_OK) != 0);
}

/* Fills each side, by reading its file, or by measuring and profiling its command. */
static struct error *gather(struct explain_options *options, char **operands, struct sides *sides,
                            struct interleaved_run *run)
{
    struct plan *plan = &options->measure.plan;
    for (size_t i = 0; operands[i]; i++) {
        if (names_results(operands[i]))
            TRY(side_load(&sides->items[i], operands[i]));
        else
            TRY(error_hint(interleaved_add(run, operands[i], &sides->items[i]),
                           "nor is it a file of results"));
    }
    if (!run->commands.count)
        return NULL;
    plan->needs_fixed_work = true;
    if (run->commands.count == 1 && !plan->repeat)
        plan->repeat = ROUNDS_OF_ONE_COMMAND;
    for (size_t i = 0; i < run->commands.count; i++)
        TRY(check_paths(plan, &run->commands.items[i], &(struct destination){0}, NULL));
    struct error *error = interleaved_measure(run);
    console_clear_progress();
    TRY(error);
    take_profiles_to_explain(run, sides, options->frequency, progress_of_runs(&options->measure));
    return NULL;
}

static struct error *report(const struct explain_options *options, struct explanation *explanation)
{
    bool is_watched = !options->measure.quiet && isatty(STDERR_FILENO);
    explanation_try_cures(explanation, options->no_cures ? 0 : options->goal.max_time,
                          is_watched ? &console_narrator : NULL);
    if (signals_received())
        return NULL;
    AUTO_STRBUF(out);
    struct style style = report_style(&options->measure.report);
    explanation_render(&out, &style, explanation);
    TRY(console_print(&out));
    for (size_t i = 0; !options->measure.quiet && i < explanation->warnings.count; i++)
        warner_say(&console_warner, "%s", explanation->warnings.items[i]);
    return NULL;
}

static struct error *explain(void *data, char **operands, int *status)
{
    struct explain_options *options = data;
    AUTO_STRVEC(subjects);
    TRY(plan_commands(&options->measure.plan, operands, &subjects));
    if (subjects.count < 1 || subjects.count > 2)
        return error_new("give one or two files or commands, a command in quotes: ghc-perf explain "
                         "'./old 5' './new 5'");
    plan_hide_stdout(&options->measure.plan,
                     report_is_for_programs(options->measure.report.format));
    if (options->goal.max_time == 0)
        options->goal.max_time = DEFAULT_MAX_TIME;
    AUTO(sides_deinit) struct sides sides;
    sides_init(&sides, subjects.count);
    AUTO(interleaved_deinit)
    struct interleaved_run run = interleaved_on_console(&options->measure, options->goal);
    run.shared.extra = &queue_collector;
    /* A source is built once, with the names that its profiles need. They cost no time. */
    run.shared.compiling.for_profile = true;
    struct error *error = gather(options, subjects.items, &sides, &run);
    *status = status_after(run.tally.failures);
    if (error || signals_received())
        return error;
    struct explained_side explained[2] = {{.side = &sides.items[0]},
                                          {.side = &sides.items[sides.count - 1]}};
    struct runner_setup setups[2];
    for (size_t i = 0; i < run.commands.count; i++) {
        setups[i] = interleaved_setup(&run, i);
        explained[run.sides.items[i] - sides.items].setup = &setups[i];
    }
    AUTO(explanation_deinit) struct explanation explanation;
    error = explanation_init(&explanation, explained, sides.count, options->measure.plan.name);
    if (error && run.tally.failures) {
        /* The program failed and we did not, so the exit status stays STATUS_NO. */
        console_error(error->message);
        error_destroy(error);
        return NULL;
    }
    TRY(error);
    error = report(options, &explanation);
    *status = status_after(run.tally.failures);
    return error;
}

#define FIELD(name) offsetof(struct explain_options, name)

static const struct option_spec own_options[] = {
    {"format", 0, "text|markdown|json|html", option_choice, FIELD(measure.report.format),
     "the form of the report on stdout"},
    {"frequency", 'F', "HZ", option_positive, FIELD(frequency), "samples a second (default 997)"},
    {"no-cures", 0, NULL, option_flag, FIELD(no_cures),
     "do not run the command again with the RTS flags that may cure it"},
    {0},
};

const struct command explain_command = {
    .name = "explain",
    .usage = "[OPTION...] BASE [NEW]",
    .purpose = "say why a program is slow, or slower",
    .details =
        "Say why a program is slow, or why one is slower than another. Each argument is a command"
        " in quotes, which is measured and profiled, or a file that is not executable: results, a"
        " profile, a heap profile or a pasted +RTS -s report. The findings come with their"
        " evidence and a next step, the most specific first. Where an RTS flag may cure a command,"
        " it is tried, and advised only if it helps.",
    .groups = (const struct option_group[]){{own_options, 0},
                                            {precision_options, FIELD(goal)},
                                            {plan_options, FIELD(measure.plan)},
                                            {quiet_options, FIELD(measure)},
                                            {0}},
    .options_size = sizeof(struct explain_options),
    .run = explain,
    .release = measure_options_release,
};
