#include "history/measuring/build.h"

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/suite/trial.h"

/* Marks the build as broken if there is an ERROR, which this takes over. */
static void break_on(struct build *build, struct error *error)
{
    build->broken = error ? xstrdup(error->message) : NULL;
    error_destroy(error);
}

/* Whether the command names a program that is not on this machine's PATH. */
static bool lacks_program(const struct benchmark *benchmark)
{
    AUTO_STRVEC(words);
    AUTO_FREE char *path = NULL;
    if (failed(plan_words(&benchmark->plan, benchmark->command, NULL, &words)))
        return false;
    return !strchr(words.items[0], '/') && failed(path_find_program(words.items[0], &path));
}

/* The present suite measures every commit, but a commit's own says which benchmarks it knew. */
static void read_own_suite(struct build *build, const struct measurer *measurer)
{
    AUTO(suite_deinit) struct suite own = {0};
    AUTO_STRBUF(text);
    AUTO_FREE char *path = xasprintf("%s/%s", build->suite.folder, path_base(measurer->suite_path));
    if (!measurer->suite_in_checkout || failed(suite_load(&own, path, &text)))
        return;
    build->has_own_suite = true;
    for (size_t i = 0; i < own.benchmarks.count; i++)
        interner_add(&build->own_benchmarks, span_of(own.benchmarks.items[i].name));
    if (own.build.command && !equal_or_null(own.build.command, build->suite.build.command))
        warner_say(measurer->warner,
                   "%.*s is built by the present suite, and not by its own '%s', so what that "
                   "change of the build does is not measured",
                   SHORT_ID, build->commit->id, own.build.command);
}

static struct error *run_build_command(struct build *build, const struct measurer *measurer)
{
    struct trial trial = {
        .suite = &build->suite,
        .benchmark = &build->suite.build,
        .into = &build->side.results,
        .log = build->log.fd,
    };
    struct error *error =
        trials_run(&trial, 1, &(struct trial_options){.warner = measurer->warner});
    if (!error && trial.failure) {
        build->broken = xasprintf("the build failed: %s", trial.failure);
        build->machine_at_fault = lacks_program(&build->suite.build);
    }
    free(trial.failure);
    return error;
}

static struct error *check_out_and_build(struct build *build, const struct measurer *measurer)
{
    const char *id = build->commit->id;
    TRY(commit_log_open(&build->log, measurer->repository, id, measurer->scope.env));
    break_on(build, error_at(worktree_create(&build->worktree, measurer->repository, id),
                             "it cannot be checked out"));
    if (build->broken) {
        build->machine_at_fault = true;
        return NULL;
    }
    AUTO_FREE char *folder = xasprintf("%s%s", build->worktree.path, measurer->suite_folder);
    break_on(build, suite_parse(&build->suite, measurer->suite_path,
                                strbuf_span(&measurer->suite_text), folder));
    if (!build->broken && build->suite.build.command)
        TRY(run_build_command(build, measurer));
    if (!build->broken) {
        break_on(build, suite_rescan(&build->suite));
        build->machine_at_fault = build->suite.machine_lacks_it;
    }
    if (!build->broken)
        read_own_suite(build, measurer);
    return NULL;
}

struct error *build_init(struct build *build, const struct measurer *measurer,
                         const struct commit *commit)
{
    *build = (struct build){.commit = commit};
    warner_say(measurer->narrator, "building %.*s %s", SHORT_ID, commit->id, commit->subject);
    struct error *error = check_out_and_build(build, measurer);
    if (error)
        build_deinit(build);
    return error;
}

void build_deinit(struct build *build)
{
    if (!build->commit)
        return;
    worktree_remove(&build->worktree);
    suite_deinit(&build->suite);
    side_deinit(&build->side);
    commit_log_close(&build->log);
    interner_deinit(&build->own_benchmarks);
    free(build->broken);
    *build = (struct build){0};
}
