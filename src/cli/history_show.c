/* ghc-perf history show: changes from commit to commit, and change points. */
#include "ghc-perf/cli/console.h"
#include "ghc-perf/cli/history.h"
#include "ghc-perf/cli/reporting.h"
#include "ghc-perf/render/history.h"

struct show_options {
    struct selection selection;
    struct report_options report;
};

static struct error *show(void *data, char **operands, int *status)
{
    const struct show_options *options = data;
    AUTO(history_deinit) struct history history;
    AUTO_STRBUF(out);
    TRY(history_load(&history, &options->selection, operands, 0));
    struct style style = report_style(&options->report);
    timeline_render(&out, &style, &history.timeline, options->selection.filter.all);
    return console_print(&out);
}

#define FIELD(name) offsetof(struct show_options, name)

const struct command history_show_command = {
    .name = "history show",
    .usage = "[OPTION...] [RANGE | REV...]",
    .purpose = "show how figures moved, and where",
    .details =
        "List the stored figures of A..B, of the commits given, or of all HEAD's history, with "
        "each change from the commit before and the commits at which a series took a new level.",
    .groups = (const struct option_group[]){{series_options, FIELD(selection.filter)},
                                            {selection_options, FIELD(selection)},
                                            {format_options, FIELD(report)},
                                            {0}},
    .options_size = sizeof(struct show_options),
    .run = show,
    .release = series_filter_release,
};
