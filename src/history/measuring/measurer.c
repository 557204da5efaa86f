#include "ghc-perf/history/measuring/measurer.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/definition.h"

struct error *measurer_begin(struct measurer *measurer)
{
    const struct suite *suite = &measurer->suite;
    TRY(suite_load(&measurer->suite, measurer->suite_path, &measurer->suite_text));
    const char *within = path_within(suite->folder, measurer->repository->top);
    measurer->suite_in_checkout = within != NULL;
    measurer->suite_folder = xstrdup(within ? within : "");
    for (size_t i = 0; i < suite->benchmarks.count; i++)
        if (path_within(suite->benchmarks.items[i].directory, measurer->repository->top))
            return error_new("%s:%zu: this directory is in your own checkout, and not each "
                             "commit's; give it from the suite's folder",
                             measurer->suite_path, suite->benchmarks.items[i].line);
    repository_hide();
    TRY(signals_catch());
    return worktrees_clean(measurer->repository);
}

void measurer_deinit(struct measurer *measurer)
{
    strbuf_deinit(&measurer->suite_text);
    suite_deinit(&measurer->suite);
    free(measurer->suite_folder);
}

static bool is_measured_as_defined(const struct batch *batch, const struct benchmark *benchmark)
{
    AUTO_DEFINITION(then);
    AUTO_DEFINITION(now);
    AUTO_FREE char *variables = benchmark_variables(benchmark);
    definition_of_batch(&then, batch);
    now.command = benchmark->command;
    now.variables = variables;
    now.preparation = benchmark->plan.prepare;
    now.directory = benchmark->directory ? benchmark->directory : "";
    strvec_extend(&now.parameters, benchmark->plan.params.items);
    AUTO_FREE char *change = definition_change(&then, &now, ALIKE_IN_PROGRAM);
    bool cannot_run = batch_has_context(batch, KEY_NOT_IN_SUITE, SUITE_LACKS_IT);
    return !change && (cannot_run || (batch->columns.count && batch_is_whole(batch)));
}

struct error *measurer_find_gap(const struct measurer *measurer, const char *id, bool *gap)
{
    AUTO_STORED_RESULTS(stored);
    AUTO(interner_deinit) struct interner measured = {0};
    const struct suite *suite = &measurer->suite;
    TRY(stored_results_load(&stored, measurer->repository, id, measurer->scope));
    for (size_t i = 0; i < stored.side.entries.count; i++) {
        const struct batch *latest = side_entry_latest(&stored.side.entries.items[i])->latest;
        const struct benchmark *benchmark = suite_find(suite, latest->benchmark);
        if (benchmark && benchmark != &suite->build && is_measured_as_defined(latest, benchmark))
            interner_add(&measured, span_of(benchmark->name));
    }
    *gap = measured.entries.count < suite->benchmarks.count ||
           (!stored.side.entries.count && suite->build.name);
    return NULL;
}

char *commit_log_path(const struct repository *repository, const char *id)
{
    return xasprintf("%s/ghc-perf/logs/%s.log", repository->common, id);
}

static struct error *open_log(struct build *build, const struct measurer *measurer)
{
    AUTO_FREE char *folder = NULL;
    AUTO_FREE char *now = clock_timestamp();
    TRY(repository_folder(measurer->repository, "logs", &folder));
    build->log_path = commit_log_path(measurer->repository, build->commit->id);
    build->log = open(build->log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    build->log_start = lseek(build->log, 0, SEEK_END);
    return build->log >= 0 && dprintf(build->log, "== %s, in %s\n", now, measurer->scope.env) > 0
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

/* The present suite measures every commit, but a commit's own says which benchmarks it knew. */
static void read_own_suite(struct build *build, const struct measurer *measurer)
{
    AUTO(suite_deinit) struct suite own = {0};
    AUTO_STRBUF(text);
    AUTO_FREE char *path = xasprintf("%s/%s", build->suite.folder, path_base(measurer->suite_path));
    build->has_own_suite = measurer->suite_in_checkout && !failed(suite_load(&own, path, &text));
    for (size_t i = 0; build->has_own_suite && i < own.benchmarks.count; i++)
        interner_add(&build->own_benchmarks, span_of(own.benchmarks.items[i].name));
    const char *own_build = build->has_own_suite ? own.build.command : NULL;
    if (own_build && !equal_or_null(own_build, build->suite.build.command))
        warner_say(measurer->warner,
                   "%.*s is built by the present suite, and not by its own '%s', so what that "
                   "change of the build does is not measured",
                   SHORT_ID, build->commit->id, own_build);
}

struct error *build_init(struct build *build, const struct measurer *measurer,
                         const struct commit *commit)
{
    *build = (struct build){commit, .log = -1};
    warner_say(measurer->narrator, "building %.*s %s", SHORT_ID, commit->id, commit->subject);
    TRY(open_log(build, measurer));
    set_broken(build, error_at(worktree_create(&build->worktree, measurer->repository, commit->id),
                               "it cannot be checked out"));
    build->blameless = build->broken != NULL;
    if (build->broken)
        return NULL;
    AUTO_FREE char *folder = xasprintf("%s%s", build->worktree.path, measurer->suite_folder);
    set_broken(build, suite_parse(&build->suite, measurer->suite_path,
                                  strbuf_span(&measurer->suite_text), folder));
    if (!build->broken && build->suite.build.command) {
        struct trial trial = {&build->suite, &build->suite.build, &build->side.results, build->log};
        TRY(trials_run(&trial, 1, &(struct trial_options){.warner = measurer->warner}));
        build->broken = trial.failure ? xasprintf("the build failed: %s", trial.failure) : NULL;
        build->blameless = build->broken && lacks_program(&build->suite.build);
        free(trial.failure);
    }
    if (!build->broken)
        set_broken(build, suite_rescan(&build->suite));
    if (!build->broken)
        read_own_suite(build, measurer);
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
    interner_deinit(&build->own_benchmarks);
    free(build->broken);
    *build = (struct build){0};
}

/* A benchmark that is newer than the commit may well not run there. The gate takes it as added. */
static void note_failure(struct build *build, const struct measurer *measurer,
                         const struct trial *trial)
{
    const char *name = trial->benchmark->name;
    bool may_be_newer = !trial->good_runs && !interner_has(&build->own_benchmarks, name);
    if (may_be_newer)
        results_add_context(&build->side.results, name, KEY_NOT_IN_SUITE,
                            build->has_own_suite ? SUITE_LACKS_IT : SUITE_IS_MISSING);
    if (may_be_newer && build->has_own_suite) {
        build->too_old++;
        warner_say(measurer->warner, "%s does not run at %.*s, whose own suite lacks it", name,
                   SHORT_ID, build->commit->id);
        return;
    }
    build->failures++;
    warner_say(measurer->warner, "%s failed at %.*s: %s; see %s", name, SHORT_ID, build->commit->id,
               trial->failure, build->log_path);
}

static struct error *measure_named(struct build *const *builds, size_t count,
                                   const struct measurer *measurer, const char *name,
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
        trials_run(trials, entered, &(struct trial_options){repeat, measurer->warner});
    for (size_t i = 0; i < entered; i++) {
        if (trials[i].failure && !signals_received())
            note_failure(owners[i], measurer, &trials[i]);
        free(trials[i].failure);
    }
    return error;
}

struct error *builds_measure(struct build *const *builds, size_t count,
                             const struct measurer *measurer, const char *only, unsigned repeat)
{
    AUTO(interner_deinit) struct interner names = {0};
    for (size_t i = 0; i < count && !only; i++)
        for (size_t j = 0; !builds[i]->broken && j < builds[i]->suite.benchmarks.count; j++)
            interner_add(&names, span_of(builds[i]->suite.benchmarks.items[j].name));
    if (only)
        interner_add(&names, span_of(only));
    struct error *error = NULL;
    for (uint32_t i = 0; i < names.entries.count && !error && !signals_received(); i++)
        error = measure_named(builds, count, measurer, interner_text(&names, i), repeat);
    for (size_t i = 0; i < count; i++)
        side_arrange(&builds[i]->side);
    return error;
}

static bool log_tells_of(const struct build *build, int code)
{
    AUTO_STRBUF(text);
    AUTO_CLOSE int fd = open(build->log_path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || lseek(fd, build->log_start, SEEK_SET) < 0)
        return false;
    fd_read_all(fd, &text);
    return span_find(strbuf_span(&text), strerror(code)) != NULL;
}

/* A linker removes its output when it runs out of room, so the disk is then only nearly full. */
static bool ran_out_of_room(const struct build *build)
{
    enum { FULL = 1 << 20, NEARLY_FULL = 1 << 30 };
    const char *paths[] = {build->worktree.path, build->log_path, scratch_folder()};
    uint64_t room = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (folder_room(paths[i]) < room)
            room = folder_room(paths[i]);
    return room < FULL || (room < NEARLY_FULL && log_tells_of(build, ENOSPC)) ||
           log_tells_of(build, EDQUOT);
}

/* What fails for want of room says nothing of the commit, and must not be held against it. */
static struct error *check_room(const struct build *build)
{
    bool has_failed = build->broken || build->failures || build->too_old;
    if (!has_failed || !ran_out_of_room(build))
        return NULL;
    return error_new("%.*s failed while a disk was full, so nothing is stored; see %s, and make "
                     "room there or for %s",
                     SHORT_ID, build->commit->id, build->log_path, build->worktree.place.path);
}

/* Saves the runs that could not be stored, and adds where to ERROR. */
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

/* Stores its results, or that it is broken; but nothing once we are asked to stop. */
static struct error *build_store(struct build *build, const struct measurer *measurer)
{
    bool fresh;
    if (build->blameless && !signals_received())
        warner_say(measurer->warner, "%.*s is left for another time: %s", SHORT_ID,
                   build->commit->id, build->broken);
    if (signals_received() || build->blameless)
        return NULL;
    TRY(check_room(build));
    if (!build->broken && build->failures &&
        build->failures + build->too_old == build->suite.benchmarks.count)
        build->broken = xstrdup("every benchmark failed");
    TRY(records_add(measurer->repository, build->commit->id, measurer->scope, &build->side,
                    build->broken, measurer->warner, &fresh));
    if (build->broken)
        warner_say(measurer->warner, "%.*s is broken, and is skipped: %s; see %s", SHORT_ID,
                   build->commit->id, build->broken, build->log_path);
    else
        warner_say(measurer->narrator, "stored the results of %.*s", SHORT_ID, build->commit->id);
    return NULL;
}

struct error *measurer_run(const struct measurer *measurer, const struct commit *const *commits,
                           size_t count, unsigned *troubled)
{
    AUTO_FREE struct build *builds = xcalloc(count, sizeof *builds);
    AUTO_FREE struct build **each = xcalloc(count, sizeof(struct build *));
    struct error *error = NULL;
    for (size_t i = 0; i < count && !error && !signals_received(); i++)
        error = build_init(each[i] = &builds[i], measurer, commits[i]);
    if (!error && !signals_received())
        error = builds_measure(each, count, measurer, NULL, measurer->repeat);
    for (size_t i = 0; i < count; i++) {
        error = error ? error : build_store(&builds[i], measurer);
        if (error)
            error = rescue(error, &builds[i], measurer);
        *troubled += builds[i].broken || builds[i].failures;
        build_deinit(&builds[i]);
    }
    return error;
}
