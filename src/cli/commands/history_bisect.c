/* ghc-perf history bisect: find the commit that moved a metric. */
#include "cli/console.h"
#include "cli/history.h"
#include "cli/measuring.h"
#include "cli/reporting.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/render/history.h"

struct bisect_options {
    struct history_series_filter filter;
    struct measurer_options measurer;
    struct report_options report;
};

static struct error *run_bisect(void *data, char **operands, int *status)
{
    struct bisect_options *options = data;
    AUTO_REPOSITORY(repository);
    AUTO(measurer_deinit) struct measurer measurer = {0};
    AUTO(bisection_deinit) struct bisection bisection = {0};
    AUTO_STRBUF(out);
    if (!operands[0] || !operands[1] || operands[2])
        return error_new("give the older commit and the newer: ghc-perf history bisect v1.0 HEAD");
    TRY(measurer_open(&measurer, &repository, &options->measurer));
    options->filter.env = measurer.scope.env;
    options->filter.way = measurer.scope.way;
    struct error *error = bisect(&bisection, &measurer, operands[0], operands[1], &options->filter);
    *status = status_after(bisection.suspects.count != 1);
    if (error || signals_received())
        return error;
    struct style style = report_style(&options->report);
    bisection_render(&out, &style, &bisection);
    return console_print(&out);
}

#define FIELD(name) offsetof(struct bisect_options, name)

const struct command history_bisect_command = {
    .name = "history bisect",
    .usage = "[OPTION...] GOOD BAD",
    .purpose = "find the commit that moved a metric",
    .details =
        "Take the metric that differs most clearly between GOOD and BAD, and find the first "
        "commit that has its new value. --test-name and --metric narrow the choice. For a noisy "
        "metric, each commit is measured interleaved with GOOD and BAD until it is clearly nearer"
        " to one. The exit status is 1 unless a single commit is found.",
    .groups = (const struct option_group[]){{history_series_options, FIELD(filter)},
                                            {measurer_options, FIELD(measurer)},
                                            {note_scope_options, FIELD(measurer.scope)},
                                            {format_options, FIELD(report)},
                                            {0}},
    .options_size = sizeof(struct bisect_options),
    .run = run_bisect,
    .release = history_series_filter_release,
};
