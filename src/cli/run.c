/* ghc-perf run: measure a program. */
#include <unistd.h>

#include "ghc-perf/base/atomic_file.h"
#include "ghc-perf/base/file.h"
#include "ghc-perf/base/signals.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/cli/console.h"
#include "ghc-perf/cli/measuring.h"

static char *default_output(const struct destination *destination, const char *name)
{
    const char *extension = destination->format && destination->format->extension
                                ? destination->format->extension
                                : ".json";
    char *path = xasprintf("%s.perf%s", name, extension);
    for (char *slash; (slash = strchr(path, '/'));)
        *slash = '_';
    return path;
}

static struct error *report(const struct measure_options *options, const struct results *results)
{
    bool asked = options->summarize || options->report.format || options->report.all;
    bool watched = isatty(STDOUT_FILENO) && !options->quiet && !options->plan.stdout_is_taken;
    unsigned parts =
        (asked || watched ? SUMMARY_REPORT : 0) | (options->quiet ? 0 : SUMMARY_DOUBTS);
    return parts ? print_summaries(results, &options->report, parts | SUMMARY_FRESH) : NULL;
}

static struct error *save_and_report(const struct measure_options *options,
                                     const struct results *results, struct runner_tally tally)
{
    const char *path = options->destination.path;
    /* Ctrl-C may mean "not that file!", so with nothing to save it spares the earlier results. */
    if (!tally.rounds &&
        (!signals_received() || (path_exists(path) && !atomic_file_is_direct(path)))) {
        if (signals_received())
            console_say("interrupted before any run finished; %s is unchanged", path);
        return NULL;
    }
    struct error *error = save_measurements(&options->destination, results);
    struct error *unreported = report(options, results);
    if (!error && (!options->quiet || signals_received()))
        console_say("%s%u run%s saved in %s", signals_received() ? "interrupted; " : "", tally.good,
                    plural(tally.good), equal(path, "-") ? "standard output" : path);
    return error_first(error, unreported);
}

static struct error *run(void *data, char **operands, int *status)
{
    struct measure_options *options = data;
    AUTO(subject_deinit) struct subject subject;
    TRY(subject_init(&subject, &options->plan, operands));
    AUTO_FREE char *fallback = default_output(&options->destination, subject.name);
    if (!options->destination.path)
        options->destination.path = fallback;
    bool saves_to_stdout = atomic_file_is_stdout(options->destination.path);
    if (saves_to_stdout && (options->summarize || options->report.format || options->report.all))
        return error_new("the results and the summary cannot both go to stdout; give -o a file");
    options->plan.stdout_is_taken = saves_to_stdout || options->report.format == REPORT_JSON;
    TRY(check_paths(&options->plan, subject.path, subject.words.items, &options->destination));
    AUTO(input_deinit) struct input input;
    TRY(input_init(&input, options->plan.stdin_path));
    AUTO_RESULTS(results);
    struct runner_tally tally = {0};
    struct error *error = measure_subject(&subject, options, &input, &results, &tally);
    error = error_first(save_and_report(options, &results, tally), error);
    *status = status_of_runs(tally);
    return error;
}

static void release(void *options)
{
    plan_deinit(&((struct measure_options *)options)->plan);
}

static const struct option_spec own_options[] = {
    {"summarize", 's', NULL, option_flag, offsetof(struct measure_options, summarize),
     "print a summary even when stdout is not a terminal"},
    {0},
};

const struct command run_command = {
    .name = "run",
    .usage = "[OPTION...] [--] PROGRAM [ARG...]",
    .purpose = "measure a program (the default)",
    .details =
        "Run PROGRAM, once unless -r says otherwise, and record its times and memory, the figures "
        "of GHC's runtime, and the counters asked for. The results go to NAME.perf.json unless -o "
        "names a file.",
    .groups =
        (const struct option_group[]){
            {plan_options, offsetof(struct measure_options, plan)},
            {destination_options, offsetof(struct measure_options, destination)},
            {own_options, 0},
            {format_options, offsetof(struct measure_options, report)},
            {detail_options, offsetof(struct measure_options, report)},
            {quiet_options, 0},
            {0}},
    .takes_program = true,
    .options_size = sizeof(struct measure_options),
    .run = run,
    .release = release,
};
