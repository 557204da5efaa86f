/* ghc-perf history show: changes from commit to commit, and change points. */
#include "cli/console.h"
#include "cli/history.h"
#include "cli/reporting.h"
#include "cli/saving.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/render/dashboard.h"
#include "ghc-perf/render/history.h"

struct show_options {
    struct history_choice choice;
    struct report_options report;
    const char *chart;
};

static struct error *write_chart(const struct history *history, const char *path)
{
    AUTO_STRBUF(page);
    TRY(check_page_is_ours(path));
    struct dashboard dashboard = {
        .repository = &history->repository,
        .timeline = &history->timeline,
        .title = path_base(history->repository.top),
    };
    TRY(chart_render(&page, &dashboard));
    return atomic_file_write(path, strbuf_span(&page));
}

static struct error *show(void *data, char **operands, int *status)
{
    const struct show_options *options = data;
    AUTO(history_deinit) struct history history;
    AUTO_STRBUF(out);
    TRY(history_load(&history, &options->choice, operands, 0));
    if (options->chart)
        TRY(write_chart(&history, options->chart));
    struct style style = report_style(&options->report);
    timeline_render(&out, &style, &history.timeline, options->choice.filter.all);
    return console_print(&out);
}

#define FIELD(name) offsetof(struct show_options, name)

static const struct option_spec own_options[] = {
    {"chart", 0, "FILE", option_text, FIELD(chart), "also write the timeline as one HTML page"},
    {0},
};

const struct command history_show_command = {
    .name = "history show",
    .usage = "[OPTION...] [RANGE | REV...]",
    .purpose = "show how figures moved, and where",
    .details =
        "List the stored figures of the range A..B, of the commits given, or of all HEAD's "
        "history. Each figure comes with its change from the nearest measured ancestor. Then list"
        " the commits at which a figure moved to a new level.",
    .groups = (const struct option_group[]){{history_series_options, FIELD(choice.filter)},
                                            {history_choice_options, FIELD(choice)},
                                            {own_options, 0},
                                            {format_options, FIELD(report)},
                                            {0}},
    .options_size = sizeof(struct show_options),
    .run = show,
    .release = history_series_filter_release,
};
