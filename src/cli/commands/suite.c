/* ghc-perf suite: build, and measure many benchmarks. */
#include "cli/console.h"
#include "cli/sessions.h"
#include "ghc-perf/base/system/file.h"

#define DEFAULT_OUTPUT "suite.perf.json"

struct suite_options {
    struct measure_options measure;
    struct selection selection;
    struct session_options session;
};

static struct error *check_output(struct suite_options *options, const char *suite_path)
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
    return choose_output(&options->measure, "suite", NULL, &unused);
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
    if (options->session.list && suite.missing)
        warner_say(&console_warner, "the list may be short until the build has run: %s",
                   suite.missing->message);
    if (options->session.list)
        return list_benchmarks(&suite, &options->selection);
    TRY(check_output(options, path));

    struct session session = {.suite = &suite, .save_data = &options->measure.destination};
    AUTO(session_group_deinit)
    struct session_group group = group_on_console(&options->measure, &options->selection);
    group.sessions = &session;
    group.count = 1;
    group.repeat = options->measure.plan.repeat;
    group.measures_checkout = true;
    AUTO_FREE char *what = NULL;
    struct error *error = measure_sessions(&group, &options->session, status, &what);
    if (!what)
        return error;
    error = error_first(error, save_and_report(&options->measure, &session.results, what));
    source_state_settle(&group.source);
    return error;
}

static void release(void *options)
{
    strvec_deinit(&((struct suite_options *)options)->selection.only);
}

#define FIELD(name) offsetof(struct suite_options, name)

static const struct option_spec own_options[] = {
    {"only", 0, "GLOB", option_list, FIELD(selection.only),
     "measure only the benchmarks that match"},
    {"shard", 0, "K/N", option_shard, FIELD(selection.shard), "measure the K-th of N parts"},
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
                                            {session_options, FIELD(session)},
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
