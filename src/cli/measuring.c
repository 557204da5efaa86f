#include "cli/measuring.h"

#include <unistd.h>

#include "cli/command.h"
#include "cli/console.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/counters/event.h"
#include "ghc-perf/results/units.h"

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
    plan_deinit(&((struct measure_options *)options)->plan);
}

/* "-e cycles instructions ./P" without its "--" takes an event for the program. */
static struct error *explain_missing_program(struct error *error, const struct plan *plan,
                                             const char *program)
{
    if (!error || !plan->events.count || strchr(program, '/') || path_exists(program))
        return error;
    AUTO(event_deinit) struct event event;
    struct error *as_event = event_init(&event, program);
    if (!as_event)
        error = error_hint(error, "separate events with commas, or end them with --");
    else if (error_is(as_event, ERROR_MISSPELT_EVENT))
        error = error_hint(error, "if it is meant for -e: %s", as_event->message);
    error_destroy(as_event);
    return error;
}

static char *name_of_shell_command(const char *command)
{
    AUTO_STRVEC(words);
    char special;
    failed(words_split(command, &words, &special));
    for (size_t i = 0; i < words.count; i++) {
        words.items[i][strcspn(words.items[i], ";|&<>")] = '\0';
        if (*path_base(words.items[i]) && !strchr(words.items[i], '='))
            return xstrdup(path_base(words.items[i]));
    }
    return xstrdup("shell");
}

/* A program that --prepare may yet create is looked for again after that has run. */
static struct error *find_program(struct subject *subject, const struct plan *plan)
{
    struct error *missing = path_find_program(subject->words.items[0], &subject->path);
    bool is_whole_command =
        strchr(subject->words.items[0], ' ') && !strchr(subject->words.items[0], '/');
    if (!missing || !plan->prepare || is_whole_command)
        return missing;
    error_destroy(missing);
    subject->path = xstrdup(subject->words.items[0]);
    return NULL;
}

struct error *subject_init(struct subject *subject, const struct plan *plan, char **operands)
{
    *subject = (struct subject){0};
    if (!*operands)
        return error_new(
            "no program to measure; try 'ghc-perf -r 5 ./Program', or see 'ghc-perf --help'");
    AUTO_STRVEC(typed);
    strvec_extend(&typed, operands);
    subject->command = plan->shell ? strvec_join(&typed, " ") : words_quote(operands);
    if (plan->shell)
        TRY(plan_words(plan, subject->command, NULL, &subject->words));
    else
        strvec_extend(&subject->words, operands);
    subject->name = plan->name    ? xstrdup(plan->name)
                    : plan->shell ? name_of_shell_command(subject->command)
                                  : xstrdup(path_base(*operands));
    struct error *error = find_program(subject, plan);
    if (!plan->shell && strchr(*operands, ' '))
        return error_hint(error,
                          "give the program and its arguments as separate words, or add --shell");
    return explain_missing_program(error, plan, *operands);
}

struct error *subject_init_command(struct subject *subject, const struct plan *plan,
                                   const char *command)
{
    *subject = (struct subject){.command = xstrdup(command)};
    TRY(plan_words(plan, command, &console_warner, &subject->words));
    subject->name = plan->name    ? xstrdup(plan->name)
                    : plan->shell ? name_of_shell_command(command)
                                  : xstrdup(path_base(subject->words.items[0]));
    return find_program(subject, plan);
}

struct runner_setup subject_setup(const struct subject *subject,
                                  const struct measure_options *options, struct input *input,
                                  struct results *results)
{
    return (struct runner_setup){
        .plan = &options->plan,
        .name = subject->name,
        .words = subject->words.items,
        .command = subject->command,
        .input = input,
        .results = results,
        .warner = options->warned_already ? NULL : &console_warner,
        .extra = options->extra,
        .extra_data = options->extra_data,
        .before_output = console_clear_progress,
    };
}

void subject_deinit(struct subject *subject)
{
    strvec_deinit(&subject->words);
    free(subject->command);
    free(subject->name);
    free(subject->path);
}

static void show_progress(const struct plan *plan, struct runner_tally tally, unsigned runs,
                          double spent)
{
    unsigned done = tally.warmups + tally.rounds;
    bool warming = tally.warmups < plan->warmup;
    AUTO_FREE char *left =
        done ? human_duration(spent / done * (plan->warmup + runs - done)) : NULL;
    console_progress(plan_shares_terminal(plan), "%s %u of %u%s%s%s", warming ? "warm-up" : "run",
                     (warming ? tally.warmups : tally.rounds) + 1, warming ? plan->warmup : runs,
                     left ? ", about " : "", left ? left : "", left ? " left" : "");
}

static struct error *make_runs(struct runner *runner, const struct measure_options *options)
{
    const struct plan *plan = &options->plan;
    unsigned runs = plan->repeat ? plan->repeat : 1;
    double start = clock_seconds();
    for (;;) {
        struct runner_tally tally = runner_tally(runner);
        if (tally.rounds == runs || signals_received())
            return NULL;
        if (!options->quiet && plan->warmup + runs > 1)
            show_progress(plan, tally, runs, clock_seconds() - start);
        if (tally.warmups < plan->warmup)
            TRY(runner_warm_up(runner, plan->warmup - tally.warmups));
        else
            TRY(runner_measure(runner, runs - tally.rounds));
    }
}

struct error *measure_subject(const struct subject *subject, const struct measure_options *options,
                              struct input *input, struct results *results,
                              struct runner_tally *tally)
{
    struct runner_setup setup = subject_setup(subject, options, input, results);
    AUTO(runner_release) struct runner *runner = NULL;
    TRY(runner_create(&setup, &runner));
    struct error *error = runner_finish(runner, make_runs(runner, options));
    console_clear_progress();
    *tally = runner_tally(runner);
    return error;
}

int status_after(bool troubled)
{
    return signals_received() ? 128 + signals_received() : troubled ? STATUS_NO : STATUS_DONE;
}

static bool wants_report(const struct measure_options *options)
{
    return options->summarize || options->report.format || options->report.all;
}

struct error *choose_output(struct measure_options *options, const char *name,
                            const struct subject *subject, char **fallback)
{
    struct destination *destination = &options->destination;
    *fallback = xasprintf("%s.perf%s", name,
                          destination->format && destination->format->extension
                              ? destination->format->extension
                              : ".json");
    for (char *slash; (slash = strchr(*fallback, '/'));)
        *slash = '_';
    if (!destination->path)
        destination->path = *fallback;
    bool saves_to_stdout = atomic_file_is_stdout(destination->path);
    if (saves_to_stdout && wants_report(options))
        return error_new("the results and the summary cannot both go to stdout; give -o a file");
    options->plan.stdout_is_taken = saves_to_stdout || options->report.format == REPORT_JSON;
    return check_paths(&options->plan, subject ? subject->path : NULL,
                       subject ? subject->words.items : NULL, destination,
                       options->report.flamegraph);
}

struct error *save_and_report(const struct measure_options *options, const struct results *results,
                              const char *what)
{
    const char *path = options->destination.path;
    bool watched = isatty(STDOUT_FILENO) && !options->quiet && !options->plan.stdout_is_taken;
    unsigned parts = (wants_report(options) || watched ? SUMMARY_REPORT : 0) |
                     (options->quiet ? 0 : SUMMARY_DOUBTS);
    struct error *error = save_measurements(&options->destination, results);
    struct error *unreported =
        parts || options->report.flamegraph
            ? print_summaries(results, &options->report, parts | SUMMARY_FRESH)
            : NULL;
    if (!error && (!options->quiet || signals_received()))
        console_say("%s saved in %s", what, equal(path, "-") ? "standard output" : path);
    return error_first(error, unreported);
}

/* Ctrl-C may mean "not that file!", so with nothing to save it spares the earlier results. */
static bool is_worth_saving(const char *path, const struct results *results,
                            struct runner_tally tally)
{
    if (tally.rounds || has_figures(results))
        return true;
    if (signals_received() && path_exists(path) && !atomic_file_is_direct(path))
        console_say("interrupted before any run finished; %s is unchanged", path);
    else
        return signals_received() != 0;
    return false;
}

static struct error *suggest_command(struct error *error, const char *word)
{
    struct suggestion suggestion = {.word = word};
    for (const struct command *const *command = commands; error && word && *command; command++) {
        AUTO_FREE char *first = xstrndup((*command)->name, strcspn((*command)->name, " "));
        suggestion_offer(&suggestion, first);
        if (suggestion.best)
            return error_hint(error, "did you mean 'ghc-perf %s'?", first);
    }
    return word && equal(word, "help") ? error_hint(error, "did you mean 'ghc-perf --help'?")
                                       : error;
}

struct error *measure_program(struct measure_options *options, char **operands, int *status)
{
    AUTO(subject_deinit) struct subject subject;
    TRY(suggest_command(subject_init(&subject, &options->plan, operands), *operands));
    AUTO_FREE char *fallback = NULL;
    TRY(choose_output(options, subject.name, &subject, &fallback));
    AUTO(input_deinit) struct input input;
    TRY(input_init(&input, options->plan.stdin_path));
    AUTO_RESULTS(results);
    struct runner_tally tally = {0};
    struct error *error = measure_subject(&subject, options, &input, &results, &tally);
    AUTO_FREE char *what =
        xasprintf("%s%u run%s%s", signals_received() ? "interrupted; " : "", tally.good,
                  plural(tally.good), options->extra && !error ? " and the profile" : "");
    if (is_worth_saving(options->destination.path, &results, tally))
        error = error_first(save_and_report(options, &results, what), error);
    *status = status_after(tally.failures);
    return error;
}
