/* ghc-perf suite: build, and measure many benchmarks. */
#include "cli/console.h"
#include "cli/measuring.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/formats/load.h"
#include "ghc-perf/suite/session.h"

#define DEFAULT_OUTPUT "suite.perf.json"

struct suite_options {
    struct measure_options measure;
    struct selection selection;
    bool list, resume;
};

/* NAMES are the selected benchmarks. */
static struct error *list(const struct suite *suite, const struct selection *selection,
                          const struct strvec *names)
{
    AUTO_STRBUF(out);
    if (selection_records_build(selection, suite)) {
        text_printable(&out, span_of(suite->build.name));
        strbuf_putc(&out, '\n');
    }
    for (size_t i = 0; i < names->count; i++) {
        text_printable(&out, span_of(names->items[i]));
        strbuf_putc(&out, '\n');
    }
    if (suite->unmatched_glob)
        warner_say(&console_warner, "nothing matches '%s' yet", suite->unmatched_glob->text);
    return console_print(&out);
}

/* Checks the output file, and under --resume reads the results that it holds into EARLIER. */
static struct error *prepare_output(struct suite_options *options, const char *suite_path,
                                    struct results *earlier)
{
    struct destination *destination = &options->measure.destination;
    if (!destination->path)
        destination->path = DEFAULT_OUTPUT;
    if (path_same_file(destination->path, suite_path))
        return error_new("%s is the suite, and would be overwritten; give --output another file",
                         suite_path);
    if (destination->append)
        return error_new("a suite's results replace the file; merge files with 'ghc-perf convert'");
    AUTO_FREE char *unused = NULL;
    TRY(choose_output(&options->measure, "suite", NULL, &unused));
    if (options->resume && path_exists(destination->path))
        return results_load(destination->path, NULL, &console_warner, earlier);
    return NULL;
}

/* A stream can take the results only once, at the end. */
static struct error *save_progress(void *data, const struct results *results, bool *saved)
{
    const struct destination *destination = data;
    *saved = has_figures(results) && !atomic_file_is_direct(destination->path);
    return *saved ? save_measurements(destination, results) : NULL;
}

static struct error *run_suite(void *data, char **operands, int *status)
{
    struct suite_options *options = data;
    const char *path = operands[0] ? operands[0] : DEFAULT_SUITE;
    if (operands[0] && operands[1])
        return error_new("give one suite file; choose benchmarks with --only");
    AUTO_STRBUF(text);
    AUTO(suite_deinit) struct suite suite;
    TRY(suite_load(&suite, path, &text));
    AUTO_STRVEC(names);
    TRY(selection_list(&options->selection, &suite, &names));
    if (options->list)
        return list(&suite, &options->selection, &names);
    AUTO_RESULTS(earlier);
    TRY(prepare_output(options, path, &earlier));

    struct session_setup setup = {
        .suite = &suite,
        .selection = &options->selection,
        .repeat = options->measure.plan.repeat,
        .earlier = &earlier,
        .warner = &console_warner,
        .progress = options->measure.quiet ? NULL : &console_narrator,
        .failures = &console_narrator,
        .save = save_progress,
        .save_data = &options->measure.destination,
    };
    AUTO(session_deinit) struct session session = {.setup = setup};
    TRY(session_measure(&session));
    *status = status_after(session.failed);
    AUTO_FREE char *what =
        xasprintf("%s%u benchmark%s measured, %u failed; the results are",
                  signals_received() ? "interrupted (go on with --resume); " : "", session.measured,
                  plural(session.measured), session.failed);
    TRY(save_and_report(&options->measure, &session.results, what));
    source_state_settle(&session.source);
    return NULL;
}

static struct error *set_shard(const struct option_spec *spec, const char *value, void *field)
{
    return shard_parse(value, field);
}

static void release(void *options)
{
    strvec_deinit(&((struct suite_options *)options)->selection.only);
}

#define FIELD(name) offsetof(struct suite_options, name)

static const struct option_spec own_options[] = {
    {"only", 0, "GLOB", option_list, FIELD(selection.only),
     "measure only the benchmarks that match"},
    {"list", 0, NULL, option_flag, FIELD(list), "name the benchmarks, and run nothing"},
    {"shard", 0, "K/N", set_shard, FIELD(selection.shard), "measure the K-th of N parts"},
    {"resume", 0, NULL, option_flag, FIELD(resume),
     "keep the valid results in the output file, and measure the rest"},
    {"no-build", 0, NULL, option_flag, FIELD(selection.no_build), "leave out the build"},
    {"repeat", 'r', "N", option_positive, FIELD(measure.plan.repeat),
     "measure N runs, whatever the suite says"},
    {0},
};

const struct command suite_command = {
    .name = "suite",
    .usage = "[OPTION...] [FILE]",
    .purpose = "build, and measure many benchmarks",
    .details = "Run the build and the benchmarks of FILE (default " DEFAULT_SUITE
               "), and save the results (default " DEFAULT_OUTPUT "). "
               "A minimal suite is: {build: ghc -O Main.hs, benchmarks: [{name: main, command: "
               "./Main, repeat: 5}]}. A benchmark takes any long option of 'run'.",
    .groups = (const struct option_group[]){{own_options, 0},
                                            {output_options, FIELD(measure.destination)},
                                            {saving_options, FIELD(measure.destination)},
                                            {format_options, FIELD(measure.report)},
                                            {detail_options, FIELD(measure.report)},
                                            {summarize_options, FIELD(measure)},
                                            {quiet_options, FIELD(measure)},
                                            {0}},
    .options_size = sizeof(struct suite_options),
    .run = run_suite,
    .release = release,
};
