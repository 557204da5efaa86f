#include "cli/measuring.h"

#include <unistd.h>

#include "cli/command.h"
#include "cli/console.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/results/units.h"

/* As in a shell, the exit status after a signal is this plus the number of the signal. */
enum { STATUS_SIGNAL_BASE = 128 };

const struct option_spec quiet_options[] = {
    {"quiet", 'q', NULL, option_flag, offsetof(struct measure_options, quiet),
     "no progress and no advice; only what went wrong"},
    {0},
};

const struct option_spec summarize_options[] = {
    {"summarize", 's', NULL, option_flag, offsetof(struct measure_options, summarize),
     "print a summary even when stdout is not a terminal"},
    {0},
};

void measure_options_release(void *options)
{
    struct measure_options *measure = options;
    plan_deinit(&measure->plan);
    strvec_deinit(&measure->report.own);
}

int status_after(bool troubled)
{
    if (signals_received())
        return STATUS_SIGNAL_BASE + signals_received();
    return troubled ? STATUS_NO : STATUS_DONE;
}

static void show_runs(const struct schedule *schedule)
{
    const struct plan *plan = schedule->commands[0].setup.plan;
    struct runner_tally tally = schedule->commands[0].tally;
    unsigned runs = plan->repeat ? plan->repeat : 1;
    unsigned total = plan->warmup + runs;
    unsigned done = tally.warmups + tally.rounds;
    if (total == 1)
        return;
    AUTO_STRBUF(text);
    if (tally.warmups < plan->warmup)
        strbuf_printf(&text, "warm-up %u of %u", tally.warmups + 1, plan->warmup);
    else
        strbuf_printf(&text, "run %u of %u", tally.rounds + 1, runs);
    if (done) {
        AUTO_FREE char *left = human_duration(schedule->seconds / done * (total - done));
        strbuf_printf(&text, ", about %s left", left);
    }
    console_progress(plan_shares_terminal(plan), "%s", text.data);
}

schedule_progress *progress_of_runs(const struct measure_options *options)
{
    return options->quiet ? NULL : show_runs;
}

static void show_rounds(const struct schedule *schedule)
{
    const struct interleaved_run *run = schedule->data;
    const struct plan *plan = run->shared.plan;
    unsigned rounds = schedule->commands[0].tally.rounds;
    if (!rounds)
        return;
    double spent = schedule->seconds_measuring;
    double left = precision_seconds_left(&run->goal, spent);
    const char *qualifier = "about";
    if (plan->repeat)
        left = spent / rounds * (plan->repeat - rounds);
    else if (left > 0)
        qualifier = "at most";
    else
        left = spent; /* The time is up, but the first few rounds are always made. */
    AUTO_FREE char *time = human_duration(left);
    console_progress(plan_shares_terminal(plan), "round %u, %s %s left", rounds + 1, qualifier,
                     time);
}

static struct runner_setup setup_on_console(const struct measure_options *options)
{
    return (struct runner_setup){
        .plan = &options->plan,
        .warner = &console_warner,
        .compiling.verbose = !options->quiet && isatty(STDERR_FILENO),
        .before_output = console_clear_progress,
    };
}

struct interleaved_run interleaved_on_console(const struct measure_options *options,
                                              struct precision_goal goal)
{
    return (struct interleaved_run){.shared = setup_on_console(options),
                                    .goal = goal,
                                    .show_progress = options->quiet ? NULL : show_rounds};
}

bool wants_report(const struct measure_options *options)
{
    return options->summarize || options->report.format || options->report.all;
}

char *default_output(const char *name, const struct format *format)
{
    const char *extension = format && format->extension ? format->extension : ".json";
    char *path = xasprintf("%s.perf%s", name, extension);
    for (char *at = path; *at; at++)
        if (*at == '/')
            *at = '_';
    return path;
}

struct error *choose_output(struct measure_options *options, const char *name,
                            const struct invocation *invocation, char **default_path)
{
    struct destination *destination = &options->destination;
    *default_path = default_output(name, destination->format);
    if (!destination->path)
        destination->path = *default_path;
    bool saves_to_stdout = atomic_file_is_stdout(destination->path);
    if (saves_to_stdout && wants_report(options))
        return error_new("the results and the summary cannot both go to stdout; give -o a file");
    options->plan.stdout_is_taken =
        saves_to_stdout || report_is_for_programs(options->report.format);
    return check_paths(&options->plan, invocation, destination, options->report.flamegraph);
}

struct error *save_and_report(const struct measure_options *options, const struct results *results,
                              const char *what)
{
    const char *path = options->destination.path;
    bool watched = isatty(STDOUT_FILENO) && !options->quiet && !options->plan.stdout_is_taken;
    unsigned parts = 0;
    if (wants_report(options) || watched)
        parts |= SUMMARY_REPORT;
    if (!options->quiet)
        parts |= SUMMARY_WARNINGS;
    struct error *save_error = save_measurements(&options->destination, results);
    struct error *report_error = NULL;
    if (parts || options->report.flamegraph)
        report_error = print_summaries(results, &options->report, parts | SUMMARY_FRESH);
    if (!save_error && (!options->quiet || signals_received()))
        console_say("%s saved in %s", what, equal(path, "-") ? "standard output" : path);
    return error_first(save_error, report_error);
}

/*
 * A user may press Ctrl-C on noticing that the output file is the wrong one. So if no run had
 * finished by then, an existing file is left alone.
 */
static bool is_worth_saving(const char *path, const struct results *results,
                            struct runner_tally tally)
{
    if (tally.rounds || has_figures(results))
        return true;
    if (!signals_received())
        return false;
    if (!path_exists(path) || atomic_file_is_direct(path))
        return true;
    console_say("interrupted before any run finished; %s is unchanged", path);
    return false;
}

/* WORD was taken for a program, but may be a misspelt command of ours. */
static struct error *suggest_command(struct error *error, const char *word)
{
    if (!error)
        return NULL;
    struct suggestion suggestion = {.word = word};
    for (size_t i = 0; commands[i]; i++) {
        AUTO_FREE char *first_word = xstrndup(commands[i]->name, strcspn(commands[i]->name, " "));
        suggestion_offer(&suggestion, first_word);
        if (suggestion.best)
            return error_hint(error, "did you mean 'ghc-perf %s'?", first_word);
    }
    if (equal(word, "help"))
        return error_hint(error, "did you mean 'ghc-perf --help'?");
    return error;
}

struct error *measure_program(struct measure_options *options, struct profiler profiler,
                              char **operands, int *status)
{
    if (!operands[0] && !options->plan.cabal.count)
        return error_new(
            "no program to measure; try 'ghc-perf -r 5 ./Program', or see 'ghc-perf --help'");
    AUTO(invocation_deinit) struct invocation invocation;
    struct error *error = invocation_init_words(&invocation, &options->plan, operands);
    TRY(options->plan.cabal.count ? error : suggest_command(error, operands[0]));
    AUTO_FREE char *default_path = NULL;
    TRY(choose_output(options, invocation.name, &invocation, &default_path));
    AUTO(input_deinit) struct input input;
    TRY(input_init(&input, NULL, options->plan.stdin_path));

    AUTO_RESULTS(results);
    struct runner_setup setup = invocation_setup(&invocation, setup_on_console(options));
    setup.input = &input;
    setup.results = &results;
    setup.extra = profiler.collector;
    setup.extra_data = profiler.plan;
    setup.compiling.for_profile = profiler.collector != NULL;
    struct runner_tally tally;
    error = schedule_run_one(&setup, progress_of_runs(options), &tally);
    console_clear_progress();

    const char *prefix = signals_received() ? "interrupted; " : "";
    const char *suffix = profiler.collector && !error ? " and the profile" : "";
    AUTO_FREE char *what =
        xasprintf("%s%u run%s%s", prefix, tally.good, plural(tally.good), suffix);
    if (is_worth_saving(options->destination.path, &results, tally))
        error = error_first(save_and_report(options, &results, what), error);
    *status = status_after(tally.failures);
    return error;
}
