#include "ghc-perf/history/measuring/measurer.h"

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/words.h"
#include "history/measuring/benchmarks.h"

static struct error *load_suite(struct measurer *measurer)
{
    const struct suite_copy *copy = measurer->copy;
    if (!copy)
        return suite_load(&measurer->suite, measurer->suite_path, &measurer->suite_text);
    strbuf_add(&measurer->suite_text, strbuf_span(&copy->text));
    return suite_parse(&measurer->suite, measurer->suite_path, strbuf_span(&copy->text),
                       strbuf_text(&copy->folder));
}

static struct error *prepare(struct measurer *measurer)
{
    const struct suite *suite = &measurer->suite;
    TRY(load_suite(measurer));
    const char *within = path_within(suite->folder, measurer->repository->top);
    measurer->suite_in_checkout = within != NULL;
    measurer->suite_folder = xstrdup(or_empty(within));
    for (size_t i = 0; i < suite->benchmarks.count; i++) {
        const struct benchmark *benchmark = &suite->benchmarks.items[i];
        const char *top = measurer->repository->top;
        bool has_own_compiler = path_within(benchmark->plan.ghc, top) && benchmark->nofib;
        if (path_within(benchmark->directory, top) || has_own_compiler)
            return error_new("%s:%zu: this %s is in your own checkout, and not each "
                             "commit's; give it from the suite's folder",
                             measurer->suite_path, benchmark->line,
                             has_own_compiler ? "compiler" : "directory");
    }
    repository_hide();
    TRY(signals_catch());
    /* A node may not see the locks on the worktrees of the others, so it clears none away. */
    return measurer->copy ? NULL : worktrees_clean(measurer->repository);
}

struct error *measurer_init(struct measurer *measurer)
{
    struct error *error = prepare(measurer);
    if (error)
        measurer_deinit(measurer);
    return error;
}

void measurer_deinit(struct measurer *measurer)
{
    strbuf_deinit(&measurer->suite_text);
    suite_deinit(&measurer->suite);
    free(measurer->suite_folder);
    *measurer = (struct measurer){0};
}

static bool ran_out_of_room(const struct build *build)
{
    const char *paths[] = {build->worktree.path, build->log.path, scratch_folder()};
    uint64_t room = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (folder_room(paths[i]) < room)
            room = folder_room(paths[i]);
    AUTO_STRBUF(said);
    commit_log_read_added(&build->log, &said);
    return disk_ran_out(room, strbuf_span(&said));
}

/* A failure on a full disk says nothing about the commit, so it must not be stored. */
static struct error *check_room(const struct build *build)
{
    bool has_failed = build->broken || build->failures || build->too_new;
    if (!has_failed || !ran_out_of_room(build))
        return NULL;
    return error_new("%.*s failed while a disk was full, so nothing is stored; see %s, and make "
                     "room there or for %s",
                     SHORT_ID, build->commit->id, build->log.path, build->worktree.holder.path);
}

/* Saves the runs that could not be stored, and adds to ERROR the command that stores them later. */
static struct error *rescue(struct error *error, const struct build *build,
                            const struct measurer *measurer)
{
    if (build->broken || !side_find_current(&build->side, pool_has_figures))
        return error;
    AUTO_FREE char *path = measurer->rescue(&build->side.results);
    if (!path)
        return error_hint(error, "the finished runs of %.*s could be saved nowhere, and are lost",
                          SHORT_ID, build->commit->id);
    AUTO_FREE char *cure = words_quote((char *[]){
        "ghc-perf", "history", "add", "--commit", (char *)build->commit->id, "--test-env",
        (char *)measurer->scope.env, "--way", (char *)measurer->scope.way, path, NULL});
    return error_hint(error, "the finished runs of %.*s are saved, so store them later with: %s",
                      SHORT_ID, build->commit->id, cure);
}

/* Stores the build's results, or that it is broken. After a request to stop it stores nothing. */
static struct error *store_build(struct build *build, const struct measurer *measurer)
{
    const char *id = build->commit->id;
    if (signals_received())
        return NULL;
    if (build->machine_at_fault) {
        warner_say(measurer->warner, "%.*s is left for another time: %s", SHORT_ID, id,
                   build->broken);
        return NULL;
    }
    TRY(check_room(build));
    bool none_ran = build->failures + build->too_new == build->suite.benchmarks.count;
    if (!build->broken && build->failures && none_ran)
        build->broken = xstrdup("every benchmark failed");
    bool fresh;
    if (measurer->deliver)
        TRY(measurer->deliver(measurer->deliver_data, id, &build->side, build->broken));
    else
        TRY(records_add(measurer->repository, id, measurer->scope, &build->side, build->broken,
                        measurer->warner, &fresh));
    if (build->broken)
        warner_say(measurer->warner, "%.*s is broken, and is skipped: %s; see %s", SHORT_ID, id,
                   build->broken, build->log.path);
    else
        warner_say(measurer->narrator, "stored the results of %.*s", SHORT_ID, id);
    return NULL;
}

struct error *measurer_run(const struct measurer *measurer, const struct commit *const *commits,
                           size_t count, unsigned *failures)
{
    AUTO_FREE struct build *builds = xcalloc(count, sizeof *builds);
    AUTO_FREE struct build **pointers = xcalloc(count, sizeof(struct build *));
    struct error *error = NULL;
    for (size_t i = 0; i < count && !error && !signals_received(); i++) {
        pointers[i] = &builds[i];
        error = build_init(&builds[i], measurer, commits[i]);
    }
    if (!error && !signals_received())
        error = benchmarks_run(pointers, count, measurer, NULL, measurer->repeat);
    for (size_t i = 0; i < count; i++) {
        if (!error)
            error = store_build(&builds[i], measurer);
        if (error)
            error = rescue(error, &builds[i], measurer);
        if (builds[i].broken || builds[i].failures)
            (*failures)++;
        build_deinit(&builds[i]);
    }
    return error;
}
