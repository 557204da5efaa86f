/* ghc-perf history watch: keep a branch measured, newest commit first. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sys/file.h>

#include "cli/console.h"
#include "cli/history.h"
#include "cli/measuring.h"
#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/history/notes/sync.h"

#define DEFAULT_INTERVAL 300.0

struct watch_options {
    struct measurer_options measurer;
    const char *after, *shell;
    double interval;
    unsigned depth;
    bool once;
};

struct watcher {
    const struct watch_options *options;
    struct measurer measurer;
    char *branch, *remote; /* the second may be NULL */
    struct strvec after;
    struct strvec put_off; /* tried since the last rest */
    double fetched_at;
    bool busy; /* the last look found a commit to measure */
    unsigned troubled;
};

static void watcher_deinit(struct watcher *watcher)
{
    measurer_deinit(&watcher->measurer);
    free(watcher->branch);
    free(watcher->remote);
    strvec_deinit(&watcher->after);
    strvec_deinit(&watcher->put_off);
}

/* A fetch does not move a local branch, so it is its upstream that is watched. */
static void choose_branch(struct watcher *watcher, const char *named)
{
    const struct repository *repository = watcher->measurer.repository;
    AUTO_FREE char *upstream = xasprintf("%s@{upstream}", named ? named : "");
    AUTO_FREE char *remotes = GIT_VALUE(repository, "remote");
    watcher->branch = *upstream == '-' ? NULL
                                       : GIT_VALUE(repository, "rev-parse", "--abbrev-ref",
                                                   "--verify", "--quiet", upstream);
    if (!watcher->branch)
        watcher->branch = xstrdup(named ? named : "HEAD");
    struct span rest = span_of(remotes ? remotes : "");
    for (struct span remote; !watcher->remote && span_line(&rest, &remote);) {
        AUTO_FREE char *prefix = xasprintf("%.*s/", SPAN_ARG(remote));
        if (starts_with(watcher->branch, prefix) || repository->bare)
            watcher->remote = span_dup(remote);
    }
}

static void carry_on_after(struct watcher *watcher, struct error *error)
{
    if (error && !signals_received())
        warner_say(&console_warner, "%s", error->message);
    watcher->troubled += failed(error);
}

/* A mirror's rules for fetching, or a user's own, may overwrite the notes that we have added to. */
static struct error *fetch_sparing_notes(const struct repository *repository, const char *remote)
{
    AUTO_FREE char *key = xasprintf("remote.%s.fetch", remote);
    AUTO_FREE char *rule = GIT_VALUE(repository, "config", "--get", key,
                                     ":refs/(notes/)?[*]$|:refs/notes/(ghc-)?perf$");
    AUTO_FREE char *sparing = xasprintf("%s=^refs/notes/*", key);
    return rule ? GIT(repository, NULL, "-c", sparing, "fetch", "--quiet", "--", remote)
                : GIT(repository, NULL, "fetch", "--quiet", "--", remote);
}

static void fetch(struct watcher *watcher)
{
    enum { LEAST_SECONDS_BETWEEN = 10 };
    if (!watcher->remote ||
        (watcher->fetched_at > 0 &&
         (watcher->options->once ||
          (watcher->busy && clock_seconds() - watcher->fetched_at < LEAST_SECONDS_BETWEEN))))
        return;
    setenv("GIT_TERMINAL_PROMPT", "0", 0);
    carry_on_after(watcher,
                   error_at(fetch_sparing_notes(watcher->measurer.repository, watcher->remote),
                            "fetching %s", watcher->remote));
    watcher->fetched_at = clock_seconds();
}

/* Another machine may have measured the very commit that would be next. */
static void fetch_results(struct watcher *watcher)
{
    struct merge_counts moved;
    if (watcher->remote)
        carry_on_after(watcher,
                       notes_sync(watcher->measurer.repository, watcher->remote, false, &moved));
}

static void run_after(struct watcher *watcher, const char *id)
{
    AUTO_STRBUF(output);
    if (!watcher->after.count || signals_received())
        return;
    setenv("GHC_PERF_COMMIT", id, 1);
    repository_export(watcher->measurer.repository);
    struct error *error = subprocess_capture(watcher->after.items, span_of(""), &output);
    repository_hide();
    unsetenv("GHC_PERF_COMMIT");
    carry_on_after(watcher, error_at(error_first(error, console_print(&output)), "--after"));
}

/* Measures the newest commit that needs it, and sets watcher->busy to whether there was one. */
static struct error *measure_next(struct watcher *watcher)
{
    const struct measurer *measurer = &watcher->measurer;
    AUTO_COMMITS(commits);
    AUTO_FREE enum commit_state *states = NULL;
    fetch(watcher);
    fetch_results(watcher);
    TRY(commits_list(&commits, measurer->repository, (char *[]){watcher->branch, NULL},
                     COMMITS_ANCESTORS | COMMITS_FIRST_PARENT, watcher->options->depth));
    TRY(records_survey(measurer->repository, &commits, measurer->scope, &states));
    size_t place = commits.count;
    while (place && (states[place - 1] != COMMIT_UNMEASURED ||
                     strvec_contains(&watcher->put_off, commits.items[place - 1].id)))
        place--;
    watcher->busy = place > 0;
    if (!place)
        return NULL;
    const struct commit *commit = &commits.items[place - 1];
    unsigned broken = 0;
    struct error *error = measurer_run(measurer, &commit, 1, &broken);
    strvec_add(&watcher->put_off, commit->id);
    watcher->troubled += broken;
    if (!error)
        run_after(watcher, commit->id);
    carry_on_after(watcher, error);
    return NULL;
}

/* Two watchers would measure each commit twice, and disturb each other's times. */
static struct error *become_the_watcher(const struct repository *repository, int *lock)
{
    AUTO_FREE char *folder = NULL;
    TRY(repository_folder(repository, "watch", &folder));
    TRY(file_open(folder, O_RDONLY, lock));
    return flock(*lock, LOCK_EX | LOCK_NB) == 0
               ? NULL
               : error_new("another 'ghc-perf history watch' is at work in this repository");
}

static struct error *watch(void *data, char **operands, int *status)
{
    const struct watch_options *options = data;
    AUTO_REPOSITORY(repository);
    AUTO(watcher_deinit) struct watcher watcher = {options};
    AUTO_CLOSE int lock = -1;
    if (operands[0] && operands[1])
        return error_new("give one branch");
    if (options->after)
        TRY(error_at(plan_words(&(struct plan){.shell = options->shell}, options->after,
                                &console_warner, &watcher.after),
                     "--after"));
    TRY(measurer_open(&watcher.measurer, &repository, &options->measurer));
    TRY(become_the_watcher(&repository, &lock));
    choose_branch(&watcher, operands[0]);
    warner_say(watcher.measurer.narrator, "watching %s%s", watcher.branch,
               watcher.remote ? "" : ", which has no remote to fetch");
    struct error *error = NULL;
    while (!signals_received() && !(error = measure_next(&watcher)) &&
           (watcher.busy || !options->once)) {
        if (watcher.busy)
            continue;
        strvec_deinit(&watcher.put_off);
        poll(&(struct pollfd){signals_fd(), POLLIN}, 1,
             (int)fmin(1000 * (options->interval > 0 ? options->interval : DEFAULT_INTERVAL), 2e9));
    }
    *status = status_after(watcher.troubled);
    return error;
}

#define FIELD(name) offsetof(struct watch_options, name)

static const struct option_spec own_options[] = {
    {"once", 0, NULL, option_flag, FIELD(once), "fetch once, catch up, and exit"},
    {"after", 0, "CMD", option_text, FIELD(after),
     "run CMD after each commit, which is in $GHC_PERF_COMMIT"},
    {"shell", 0, "[SHELL]", option_shell, FIELD(shell), "run that with /bin/sh -c, or with SHELL"},
    {"interval", 0, "SECONDS", option_seconds, FIELD(interval),
     "how long to rest when all is measured (default 300)"},
    {"depth", 0, "N", option_positive, FIELD(depth), "go back no further than N commits"},
    {0},
};

const struct command history_watch_command = {
    .name = "history watch",
    .usage = "[OPTION...] [BRANCH]",
    .purpose = "keep a branch measured",
    .details = "Fetch, and measure the newest unmeasured commit of BRANCH (default: the current "
               "one; of either, its upstream), again and again. It follows first parents, keeps a "
               "log of each commit, and goes on where it left off after a restart.",
    .groups = (const struct option_group[]){{own_options, 0},
                                            {measurer_options, FIELD(measurer)},
                                            {note_scope_options, FIELD(measurer.scope)},
                                            {0}},
    .options_size = sizeof(struct watch_options),
    .run = watch,
};
