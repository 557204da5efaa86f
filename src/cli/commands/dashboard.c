/* ghc-perf dashboard: the history as a static site. */
#include "cli/console.h"
#include "cli/history.h"
#include "cli/saving.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/git/forge.h"
#include "ghc-perf/render/dashboard_site.h"

struct dashboard_options {
    struct history_choice choice;
    const char *output, *title, *forge;
    bool no_logs;
};

static struct error *make_dashboard(void *data, char **operands, int *status)
{
    const struct dashboard_options *options = data;
    if (!options->output)
        return error_new("nowhere to write; try 'ghc-perf dashboard -o site'");
    if (options->forge && !starts_with(options->forge, "https://") &&
        !starts_with(options->forge, "http://"))
        return error_new(
            "--forge: '%s' is not a web address such as https://example.org/project/commit/",
            options->forge);
    AUTO(history_deinit) struct history history;
    TRY(history_load(&history, &options->choice, operands,
                     COMMITS_WITH_BODIES | COMMITS_ANCESTORS));
    AUTO_FREE char *forge =
        options->forge ? xstrdup(options->forge) : forge_commit_prefix(&history.repository);
    struct dashboard dashboard = {
        .repository = &history.repository,
        .timeline = &history.timeline,
        .title = options->title ? options->title : path_base(history.repository.top),
        .forge = forge,
        .with_logs = !options->no_logs,
    };
    AUTO_FREE char *page = dashboard_site_page(options->output);
    TRY(check_page_is_ours(page));
    TRY(dashboard_site_write(&dashboard, options->output));
    console_say("open %s", page);
    return NULL;
}

#define FIELD(name) offsetof(struct dashboard_options, name)

static const struct option_spec own_options[] = {
    {"output", 'o', "DIR", option_text, FIELD(output), "write the site in DIR"},
    {"title", 0, "TEXT", option_text, FIELD(title), "its title (default: the repository's folder)"},
    {"forge", 0, "URL", option_text, FIELD(forge),
     "link each commit to URL followed by its ID (default: from the remote origin)"},
    {"no-logs", 0, NULL, option_flag, FIELD(no_logs), "leave out what the builds printed"},
    {0},
};

const struct command dashboard_command = {
    .name = "dashboard",
    .usage = "[OPTION...] [RANGE] -o DIR",
    .purpose = "make a static site of the history",
    .details = "Write a site of the results stored on RANGE, or on all HEAD's history. It needs no "
               "server and no network: open DIR/index.html, or copy DIR to any host.",
    .groups = (const struct option_group[]){{own_options, 0},
                                            {history_series_options, FIELD(choice.filter)},
                                            {history_choice_options, FIELD(choice)},
                                            {0}},
    .options_size = sizeof(struct dashboard_options),
    .run = make_dashboard,
    .release = history_series_filter_release,
};
