#include "ghc-perf/history/campaign.h"

#include <fcntl.h>

#include "ghc-perf/base/clock.h"
#include "ghc-perf/base/file.h"
#include "ghc-perf/base/signals.h"
#include "ghc-perf/base/text.h"

/* What PATH has after TOP, or NULL if it is not in there. */
static const char *path_within(const char *path, const char *top)
{
    const char *rest = path && starts_with(path, top) ? path + strlen(top) : NULL;
    return rest && (!*rest || *rest == '/') ? rest : NULL;
}

struct error *campaign_begin(struct campaign *campaign)
{
    AUTO(suite_deinit) struct suite suite;
    TRY(suite_load(&suite, campaign->suite_path, &campaign->suite_text));
    campaign->build_name = suite.build.name ? xstrdup(suite.build.name) : NULL;
    const char *within = path_within(suite.folder, campaign->repository->top);
    campaign->suite_folder = xstrdup(within ? within : "");
    for (const struct benchmark *each = suite.benchmarks.items;
         each && each < suite.benchmarks.items + suite.benchmarks.count; each++) {
        if (path_within(each->directory, campaign->repository->top))
            return error_new("%s:%zu: this directory is in your own checkout, and not each "
                             "commit's; give it from the suite's folder",
                             campaign->suite_path, each->line);
        strvec_add(&campaign->benchmarks, each->name);
    }
    repository_hide();
    TRY(signals_catch());
    return worktrees_clean(campaign->repository);
}

void campaign_deinit(struct campaign *campaign)
{
    strbuf_deinit(&campaign->suite_text);
    free(campaign->build_name);
    free(campaign->suite_folder);
    strvec_deinit(&campaign->benchmarks);
}

struct error *campaign_find_gap(const struct campaign *campaign, const char *id, bool *gap)
{
    AUTO_HOLDING(holding);
    TRY(holding_load(&holding, campaign->repository, id, campaign->shelf));
    *gap = false;
    for (size_t i = 0; i < campaign->benchmarks.count; i++)
        *gap = *gap || !holding_has(&holding, campaign->benchmarks.items[i]);
    return NULL;
}

char *commit_log_path(const struct repository *repository, const char *id)
{
    return xasprintf("%s/ghc-perf/logs/%s.log", repository->common, id);
}

static struct error *open_log(struct build *build, const struct campaign *campaign)
{
    AUTO_FREE char *folder = NULL;
    AUTO_FREE char *now = clock_timestamp();
    TRY(repository_folder(campaign->repository, "logs", &folder));
    build->log_path = commit_log_path(campaign->repository, build->commit->id);
    build->log = open(build->log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    return build->log >= 0 && dprintf(build->log, "== %s, in %s\n", now, campaign->shelf.env) > 0
               ? NULL
               : error_errno("cannot write %s", build->log_path);
}

static void set_broken(struct build *build, struct error *error)
{
    build->broken = error ? xstrdup(error->message) : NULL;
    error_destroy(error);
}

static bool lacks_program(const struct benchmark *benchmark)
{
    AUTO_STRVEC(words);
    AUTO_FREE char *path = NULL;
    return !failed(plan_words(&benchmark->plan, benchmark->command, NULL, &words)) &&
           !strchr(words.items[0], '/') && failed(path_find_program(words.items[0], &path));
}

struct error *build_init(struct build *build, const struct campaign *campaign,
                         const struct commit *commit)
{
    *build = (struct build){commit, .log = -1};
    warner_say(campaign->narrator, "building %.*s %s", SHORT_ID, commit->id, commit->subject);
    TRY(open_log(build, campaign));
    set_broken(build, error_at(worktree_create(&build->worktree, campaign->repository, commit->id),
                               "it cannot be checked out"));
    build->blameless = build->broken != NULL;
    if (build->broken)
        return NULL;
    AUTO_FREE char *folder = xasprintf("%s%s", build->worktree.path, campaign->suite_folder);
    set_broken(build, suite_parse(&build->suite, campaign->suite_path,
                                  strbuf_span(&campaign->suite_text), folder));
    if (!build->broken && build->suite.build.command) {
        struct trial trial = {&build->suite, &build->suite.build, &build->side.results, build->log};
        TRY(trials_run(&trial, 1, &(struct trial_options){.warner = campaign->warner}));
        build->broken = trial.failure ? xasprintf("the build failed: %s", trial.failure) : NULL;
        build->blameless = build->broken && lacks_program(&build->suite.build);
        free(trial.failure);
    }
    if (!build->broken)
        set_broken(build, suite_rescan(&build->suite));
    return NULL;
}

void build_deinit(struct build *build)
{
    if (!build->commit)
        return;
    worktree_remove(&build->worktree);
    suite_deinit(&build->suite);
    side_deinit(&build->side);
    fd_close(&build->log);
    free(build->log_path);
    free(build->broken);
    *build = (struct build){0};
}

static struct error *measure_named(struct build *const *builds, size_t count,
                                   const struct campaign *campaign, const char *name,
                                   unsigned repeat)
{
    AUTO_FREE struct trial *trials = xcalloc(count, sizeof *trials);
    AUTO_FREE struct build **owners = xcalloc(count, sizeof(struct build *));
    size_t entered = 0;
    for (size_t i = 0; i < count; i++) {
        const struct benchmark *benchmark =
            builds[i]->broken ? NULL : suite_find(&builds[i]->suite, name);
        owners[entered] = builds[i];
        if (benchmark)
            trials[entered++] = (struct trial){&builds[i]->suite, benchmark,
                                               &builds[i]->side.results, builds[i]->log};
    }
    struct error *error =
        trials_run(trials, entered, &(struct trial_options){repeat, campaign->warner});
    for (size_t i = 0; i < entered; i++) {
        if (trials[i].failure && !signals_received())
            warner_say(campaign->warner, "%s failed at %.*s: %s; see %s", name, SHORT_ID,
                       owners[i]->commit->id, trials[i].failure, owners[i]->log_path);
        owners[i]->failures += trials[i].failure != NULL;
        free(trials[i].failure);
    }
    return error;
}

struct error *builds_measure(struct build *const *builds, size_t count,
                             const struct campaign *campaign, const char *only, unsigned repeat)
{
    AUTO(interner_deinit) struct interner names = {0};
    for (size_t i = 0; i < count && !only; i++)
        for (size_t j = 0; !builds[i]->broken && j < builds[i]->suite.benchmarks.count; j++)
            interner_add(&names, span_of(builds[i]->suite.benchmarks.items[j].name));
    if (only)
        interner_add(&names, span_of(only));
    for (uint32_t i = 0; i < names.entries.count && !signals_received(); i++)
        TRY(measure_named(builds, count, campaign, interner_text(&names, i), repeat));
    for (size_t i = 0; i < count; i++)
        side_arrange(&builds[i]->side);
    return NULL;
}

/* Stores its results, or that it is broken; but nothing once we are asked to stop. */
static struct error *build_store(struct build *build, const struct campaign *campaign)
{
    bool fresh;
    if (build->blameless && !signals_received())
        warner_say(campaign->warner, "%.*s is left for another time: %s", SHORT_ID,
                   build->commit->id, build->broken);
    if (signals_received() || build->blameless)
        return NULL;
    if (!build->broken && build->failures && build->failures == build->suite.benchmarks.count)
        build->broken = xstrdup("every benchmark failed");
    TRY(records_add(campaign->repository, build->commit->id, campaign->shelf, &build->side,
                    build->broken, campaign->warner, &fresh));
    if (build->broken)
        warner_say(campaign->warner, "%.*s is broken, and is skipped: %s; see %s", SHORT_ID,
                   build->commit->id, build->broken, build->log_path);
    else
        warner_say(campaign->narrator, "stored the results of %.*s", SHORT_ID, build->commit->id);
    return NULL;
}

struct error *campaign_measure(const struct campaign *campaign, const struct commit *const *commits,
                               size_t count, unsigned *troubled)
{
    AUTO_FREE struct build *builds = xcalloc(count, sizeof *builds);
    AUTO_FREE struct build **each = xcalloc(count, sizeof(struct build *));
    struct error *error = NULL;
    for (size_t i = 0; i < count && !error && !signals_received(); i++)
        error = build_init(each[i] = &builds[i], campaign, commits[i]);
    if (!error && !signals_received())
        error = builds_measure(each, count, campaign, NULL, campaign->repeat);
    for (size_t i = 0; i < count; i++) {
        error = error ? error : build_store(&builds[i], campaign);
        *troubled += builds[i].broken || builds[i].failures;
        build_deinit(&builds[i]);
    }
    return error;
}
