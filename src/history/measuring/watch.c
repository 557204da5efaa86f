#include "ghc-perf/history/measuring/watch.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <sys/file.h>

#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/process_env.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/history/notes/sync.h"

/* Both are in seconds. */
#define DEFAULT_INTERVAL 300.0
#define LEAST_TIME_BETWEEN_FETCHES 10.0

struct watcher {
    const struct measurer *measurer;
    const struct watch_plan *plan;
    char *branch;
    char *remote; /* NULL if the branch has none to fetch from. */
    /* The commits tried since the last rest. One that stays unmeasured waits for the next round. */
    struct strvec tried;
    double fetched_at; /* By clock_seconds, or 0 before the first fetch. */
    bool busy;         /* The last look found a commit to measure. */
    unsigned failures;
};

static void watcher_deinit(struct watcher *watcher)
{
    free(watcher->branch);
    free(watcher->remote);
    strvec_deinit(&watcher->tried);
}

/* A fetch does not move a local branch, so its upstream is watched if it has one. */
static char *branch_to_watch(const struct repository *repository, const char *named)
{
    AUTO_FREE char *revision = xasprintf("%s@{upstream}", or_empty(named));
    char *upstream = NULL;
    if (!starts_with(revision, "-")) /* git would take that for an option. */
        upstream =
            GIT_VALUE(repository, "rev-parse", "--abbrev-ref", "--verify", "--quiet", revision);
    if (upstream)
        return upstream;
    return xstrdup(named ? named : "HEAD");
}

/* Returns the remote that BRANCH comes from, or NULL. A mirror's branches are its first remote's.
 */
static char *remote_of(const struct repository *repository, const char *branch)
{
    AUTO_FREE char *remotes = GIT_VALUE(repository, "remote");
    struct span rest = span_of(or_empty(remotes));
    for (struct span remote; span_line(&rest, &remote);) {
        AUTO_FREE char *prefix = xasprintf("%.*s/", SPAN_ARG(remote));
        if (starts_with(branch, prefix) || repository->bare)
            return span_dup(remote);
    }
    return NULL;
}

/* Turns ERROR, which may be NULL, into a warning, so that the watch goes on. */
static void tolerate(struct watcher *watcher, struct error *error)
{
    if (!error)
        return;
    if (!signals_received())
        warner_say(watcher->measurer->warner, "%s", error->message);
    watcher->failures++;
    error_destroy(error);
}

/* A mirror's rules for fetching, or a user's own, may overwrite the notes that we have added to. */
static struct error *fetch_sparing_notes(const struct repository *repository, const char *remote)
{
    AUTO_FREE char *key = xasprintf("remote.%s.fetch", remote);
    AUTO_FREE char *rule_for_notes = GIT_VALUE(repository, "config", "--get", key,
                                               ":refs/(notes/)?[*]$|:refs/notes/(ghc-)?perf$");
    if (!rule_for_notes)
        return GIT(repository, NULL, "fetch", "--quiet", "--", remote);
    AUTO_FREE char *exclusion = xasprintf("%s=^refs/notes/*", key);
    return GIT(repository, NULL, "-c", exclusion, "fetch", "--quiet", "--", remote);
}

static bool fetch_is_due(const struct watcher *watcher)
{
    if (watcher->fetched_at == 0)
        return true;
    if (watcher->plan->once)
        return false;
    return !watcher->busy || clock_seconds() - watcher->fetched_at >= LEAST_TIME_BETWEEN_FETCHES;
}

static void fetch(struct watcher *watcher)
{
    const struct repository *repository = watcher->measurer->repository;
    if (fetch_is_due(watcher)) {
        setenv("GIT_TERMINAL_PROMPT", "0", 0);
        struct error *error = fetch_sparing_notes(repository, watcher->remote);
        tolerate(watcher, error_at(error, "fetching %s", watcher->remote));
        watcher->fetched_at = clock_seconds();
    }
    /* Results are fetched every time: another machine may have measured the very next commit. */
    struct merge_counts moved;
    tolerate(watcher, notes_sync(repository, watcher->remote, false, &moved));
}

static void run_after_command(struct watcher *watcher, const char *id)
{
    AUTO_STRBUF(output);
    if (!watcher->plan->after || signals_received())
        return;
    AUTO(process_env_deinit) struct process_env env;
    process_env_init(&env, NULL);
    variables_set(&env.variables, xasprintf("GHC_PERF_COMMIT=%s", id));
    repository_export(watcher->measurer->repository, &env.variables);
    struct error *error =
        subprocess_capture_with(watcher->plan->after, env.variables.items, span_of(""), &output);
    error = error_first(error, watcher->plan->print(&output));
    tolerate(watcher, error_at(error, "--after"));
}

/* Returns the newest commit that is unmeasured and has not been tried, or NULL. */
static const struct commit *next_commit(const struct watcher *watcher,
                                        const struct commits *commits,
                                        const enum commit_state *states)
{
    for (size_t i = commits->count; i-- > 0;)
        if (states[i] == COMMIT_UNMEASURED &&
            !strvec_contains(&watcher->tried, commits->items[i].id))
            return &commits->items[i];
    return NULL;
}

/* Measures the newest commit that needs it, and sets watcher->busy to whether there was one. */
static struct error *measure_next(struct watcher *watcher)
{
    const struct measurer *measurer = watcher->measurer;
    AUTO_COMMITS(commits);
    AUTO_FREE enum commit_state *states = NULL;
    TRY(commits_list(&commits, measurer->repository, (char *[]){watcher->branch, NULL},
                     COMMITS_ANCESTORS | COMMITS_FIRST_PARENT, watcher->plan->depth));
    TRY(records_survey(measurer->repository, &commits, measurer->scope, &states));
    const struct commit *commit = next_commit(watcher, &commits, states);
    watcher->busy = commit != NULL;
    if (!commit)
        return NULL;
    strvec_add(&watcher->tried, commit->id);
    struct error *error = measurer_run(measurer, &commit, 1, &watcher->failures);
    if (error)
        tolerate(watcher, error);
    else
        run_after_command(watcher, commit->id);
    return NULL;
}

/* Sleeps for the plan's interval, or until a signal asks us to stop. */
static void rest(const struct watch_plan *plan)
{
    double seconds = plan->interval > 0 ? plan->interval : DEFAULT_INTERVAL;
    struct pollfd request_to_stop = {.fd = signals_fd(), .events = POLLIN};
    poll(&request_to_stop, 1, (int)fmin(1000 * seconds, INT_MAX));
}

/* Two watchers would measure each commit twice, and disturb each other's times. */
static struct error *lock_out_other_watchers(const struct repository *repository, int *lock)
{
    AUTO_FREE char *folder = NULL;
    TRY(repository_folder(repository, "watch", &folder));
    TRY(file_open(folder, O_RDONLY, lock));
    if (flock(*lock, LOCK_EX | LOCK_NB) != 0)
        return error_new("another 'ghc-perf history watch' is at work in this repository");
    return NULL;
}

struct error *watch_branch(const struct measurer *measurer, const struct watch_plan *plan,
                           unsigned *failures)
{
    AUTO_CLOSE int lock = -1;
    TRY(lock_out_other_watchers(measurer->repository, &lock));
    AUTO(watcher_deinit) struct watcher watcher = {.measurer = measurer, .plan = plan};
    watcher.branch = branch_to_watch(measurer->repository, plan->branch);
    watcher.remote = remote_of(measurer->repository, watcher.branch);
    warner_say(measurer->narrator, "watching %s%s", watcher.branch,
               watcher.remote ? "" : ", which has no remote to fetch");
    while (!signals_received()) {
        if (watcher.remote)
            fetch(&watcher);
        TRY(measure_next(&watcher));
        if (watcher.busy)
            continue;
        if (plan->once)
            break;
        strvec_deinit(&watcher.tried);
        rest(plan);
    }
    *failures += watcher.failures;
    return NULL;
}
