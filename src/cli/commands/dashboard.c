/* ghc-perf dashboard: the history as a static site. */
#include "ghc-perf/render/dashboard.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "cli/console.h"
#include "cli/history.h"
#include "cli/saving.h"
#include "ghc-perf/base/random.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"

#define DATA_PREFIX "ghc-perf-data-"

struct dashboard_options {
    struct selection selection;
    const char *output, *title, *forge;
    bool no_logs;
};

/* git@HOST:PATH.git and https://USER@HOST/PATH.git both become https://HOST/PATH/commit/. */
static char *guess_forge(const struct repository *repository)
{
    AUTO_FREE char *remote = GIT_VALUE(repository, "remote", "get-url", "origin");
    struct span rest = span_of(remote ? remote : "");
    bool web = span_eat(&rest, "https://") || span_eat(&rest, "http://");
    bool url = web || span_eat(&rest, "ssh://") || span_eat(&rest, "git://");
    const char *at = memrchr(rest.data, '@', strcspn(rest.data, "/"));
    rest = at ? span_of(at + 1) : rest;
    struct span host = span_head(rest, strcspn(rest.data, web ? "/" : ":/"));
    struct span path = span_of(url ? strchrnul(rest.data, '/') : span_end(host));
    if (!host.length || !span_eat(&path, url ? "/" : ":") || span_starts(path, "/"))
        return NULL;
    path.length -= span_ends(path, ".git") ? strlen(".git") : span_ends(path, "/");
    return xasprintf("https://%.*s/%.*s/commit/", SPAN_ARG(host), SPAN_ARG(path));
}

static struct error *write_part(void *folder, const char *name, struct span text)
{
    AUTO_FREE char *path = xasprintf("%s/%s.js", (const char *)folder, name);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return fd >= 0 && fd_write_all(fd, text) ? NULL : error_errno("cannot write %s", path);
}

static void remove_data(const char *site, const char *kept)
{
    AUTO_STRVEC(names);
    folder_list(site, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = xasprintf("%s/%s", site, names.items[i]);
        if (starts_with(names.items[i], DATA_PREFIX) && !equal(names.items[i], kept))
            folder_remove(path);
    }
}

/* The data goes in a new folder and the page comes last, so that the site is whole at all times. */
static struct error *write_site(const struct dashboard *dashboard, const char *site)
{
    AUTO_FREE char *unique = random_id();
    AUTO_FREE char *name = xasprintf(DATA_PREFIX "%s", unique);
    AUTO_FREE char *folder = xasprintf("%s/%s", site, name);
    AUTO_FREE char *index = xasprintf("%s/index.html", site);
    AUTO_STRBUF(page);
    if (mkdir(site, 0777) != 0 && errno != EEXIST)
        return error_errno("cannot create %s", site);
    AUTO_CLOSE int lock = open(site, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    TRY(check_page_is_ours(index));
    if (mkdir(folder, 0777) != 0)
        return error_errno("cannot write in %s", site);
    struct error *error = dashboard_render(&page, dashboard, name, write_part, folder);
    error = error ? error : atomic_file_write(index, strbuf_span(&page));
    if (error)
        folder_remove(folder);
    else
        remove_data(site, name);
    return error;
}

static struct error *make_dashboard(void *data, char **operands, int *status)
{
    const struct dashboard_options *options = data;
    if (!options->output)
        return error_new("nowhere to write; try 'ghc-perf dashboard -o site'");
    if (options->forge && !starts_with(options->forge, "https://") &&
        !starts_with(options->forge, "http://"))
        return error_new("--forge: '%s' is not such as https://example.org/project/commit/",
                         options->forge);
    AUTO(history_deinit) struct history history;
    TRY(history_load(&history, &options->selection, operands,
                     COMMITS_WITH_BODIES | COMMITS_ANCESTORS));
    AUTO_FREE char *forge =
        options->forge ? xstrdup(options->forge) : guess_forge(&history.repository);
    TRY(write_site(
        &(struct dashboard){&history.repository, &history.timeline,
                            options->title ? options->title : path_base(history.repository.top),
                            forge, !options->no_logs},
        options->output));
    console_say("open %s/index.html", options->output);
    return NULL;
}

#define FIELD(name) offsetof(struct dashboard_options, name)

static const struct option_spec own_options[] = {
    {"output", 'o', "DIR", option_text, FIELD(output), "write the site in DIR"},
    {"title", 0, "TEXT", option_text, FIELD(title), "its title (default: the repository's folder)"},
    {"forge", 0, "URL", option_text, FIELD(forge),
     "link each commit to URL and its name (default: from the remote origin)"},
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
                                            {series_options, FIELD(selection.filter)},
                                            {selection_options, FIELD(selection)},
                                            {0}},
    .options_size = sizeof(struct dashboard_options),
    .run = make_dashboard,
    .release = series_filter_release,
};
