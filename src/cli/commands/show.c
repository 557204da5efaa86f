/* ghc-perf show: prints a summary of saved results. */
#include "cli/console.h"
#include "cli/reporting.h"
#include "cli/saving.h"
#include "ghc-perf/analysis/profile_choice.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/formats/load.h"

struct show_options {
    struct report_options report;
    enum profile_choice on;
};

static struct error *show(void *data, char **operands, int *status)
{
    const struct show_options *options = data;
    AUTO_RESULTS(results);
    if (!*operands)
        return error_new("no file to show; try 'ghc-perf show Program.perf.json'");
    for (char **path = operands; *path; path++) {
        if (options->report.flamegraph && path_same_file(options->report.flamegraph, *path))
            return error_new("%s would be overwritten; give --flamegraph another file", *path);
        TRY(results_load(*path, NULL, &console_warner, &results));
    }
    if (options->report.flamegraph)
        TRY(check_page_is_ours(options->report.flamegraph));
    if (!results.samples.count)
        return error_new("%s holds no samples", *operands);
    TRY(profiles_choose(&results, options->on));
    return print_summaries(&results, &options->report, SUMMARY_REPORT | SUMMARY_WARNINGS);
}

static void release(void *data)
{
    strvec_deinit(&((struct show_options *)data)->report.own);
}

static const struct option_spec own_options[] = {
    {"on", 0, PROFILE_CHOICES, option_choice, offsetof(struct show_options, on),
     "show only the profiles of this kind; a .prof file has time and allocation"},
    {0},
};

const struct command show_command = {
    .name = "show",
    .usage = "[OPTION...] FILE...",
    .purpose = "summarise saved results",
    .details =
        "Summarise results in JSON, TSV or CSV, or a saved or pasted report of +RTS -s, -t or "
        "--machine-readable, a cost-centre profile (.prof), a heap profile (.hp) or an eventlog. "
        "The files of other tools are "
        "read too, such as ghc_perf.py, nofib-run "
        "(or its output folder), hyperfine, perf stat and LNT. - is standard input.",
    .groups =
        (const struct option_group[]){{page_format_options, offsetof(struct show_options, report)},
                                      {detail_options, offsetof(struct show_options, report)},
                                      {view_options, offsetof(struct show_options, report)},
                                      {own_options, 0},
                                      {0}},
    .options_size = sizeof(struct show_options),
    .run = show,
    .release = release,
};
