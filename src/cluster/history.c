/*
 * The tasks of `history measure`. Each is one commit, or all that are to be interleaved. A node
 * only reads the repository and adds a worktree. The notes are written by the submitting end alone.
 */
#include "cluster/dispatch.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/history/measuring/machines.h"

/* These lie at the top of the spool, which is two folders above a task's. */
#define SUITE_TEXT "suite.yaml"
#define SUITE_FOLDER "suite-folder"

static struct error *write_suite(const struct spool *spool, const struct measurer *measurer)
{
    AUTO_FREE char *text = path_in(spool->path, SUITE_TEXT);
    AUTO_FREE char *folder = path_in(spool->path, SUITE_FOLDER);
    TRY(atomic_file_write(text, strbuf_span(&measurer->suite_text)));
    return atomic_file_write(folder, span_of(measurer->suite.folder));
}

struct error *cluster_read_suite(struct cluster_request *request)
{
    TRY(file_read_in(request->task, "../../" SUITE_TEXT, &request->suite.text));
    return file_read_in(request->task, "../../" SUITE_FOLDER, &request->suite.folder);
}

/* A commit that is broken has a file with the reason, beside its results. */
static char *breakage_path(const char *folder, size_t index)
{
    return xasprintf("%s/%zu.broken", folder, index);
}

struct collection {
    struct machine_rule machines;
    unsigned *failures;
};

static struct error *store_commits(struct collection *collection, const char *folder,
                                   const struct strvec *ids)
{
    for (size_t i = 0; i < ids->count; i++) {
        AUTO(side_deinit) struct side side = {0};
        AUTO_FREE char *path = breakage_path(folder, i);
        AUTO_STRBUF(broken);
        TRY(task_load_results(folder, i, &side.results));
        if (path_exists(path))
            TRY(file_read(path, &broken));
        side_arrange(&side);
        TRY(machine_rule_store(&collection->machines, ids->items[i], &side, broken.data));
    }
    return NULL;
}

static struct error *collect(void *data, const struct task *task, enum task_mark mark)
{
    struct collection *collection = data;
    if (mark == MARK_FAILURES)
        (*collection->failures)++;
    return store_commits(collection, task->folder, &task->items);
}

static void add_tasks(struct dispatch *dispatch, const struct chosen_commits *chosen, bool together)
{
    struct task *task = NULL;
    if (together && chosen->count > 1)
        task = dispatch_add(dispatch, xasprintf("%zu commits", chosen->count));
    for (size_t i = 0; i < chosen->count; i++) {
        const struct commit *commit = chosen->items[i];
        if (!together || !task)
            task =
                dispatch_add(dispatch, xasprintf("%.*s %s", SHORT_ID, commit->id, commit->subject));
        strvec_add(&task->items, commit->id);
    }
}

static struct error *measure_in(struct dispatch *dispatch, const struct measurer *measurer,
                                const struct commits *commits, const struct catch_up_plan *plan)
{
    const struct strvec *leftovers = &dispatch->spool->leftovers;
    for (size_t i = 0; i < leftovers->count; i++) {
        AUTO_STRVEC(ids);
        TRY(task_read_items(leftovers->items[i], &ids));
        TRY(store_commits(dispatch->data, leftovers->items[i], &ids));
    }
    AUTO(chosen_commits_deinit) struct chosen_commits chosen = {0};
    TRY(catch_up_choose(measurer, commits, plan, &chosen));
    add_tasks(dispatch, &chosen, plan->interleave);
    TRY(write_suite(dispatch->spool, measurer));
    return dispatch_run(dispatch);
}

/* Each environment and way has a spool of its own. */
static struct error *open_spool(struct spool *spool, const struct cluster_request *request,
                                const struct measurer *measurer)
{
    AUTO_FREE char *parent = NULL;
    TRY(repository_folder(measurer->repository, "slurm", &parent));
    AUTO_FREE char *scope = xasprintf("%s\t%s", measurer->scope.env, measurer->scope.way);
    AUTO_FREE char *path = xasprintf("%s/%08x", parent, span_hash(span_of(scope)));
    AUTO(process_env_deinit) struct process_env env;
    process_env_init(&env, NULL);
    repository_export(measurer->repository, &env.variables);
    return spool_open(spool, path, request->options, env.variables.items);
}

struct error *cluster_catch_up(const struct cluster_request *request,
                               const struct measurer *measurer, const struct commits *commits,
                               const struct catch_up_plan *plan, unsigned *failures)
{
    struct collection collection = {.failures = failures};
    struct spool spool;
    TRY(open_spool(&spool, request, measurer));
    machine_rule_init(&collection.machines, measurer, commits);
    AUTO(dispatch_deinit)
    struct dispatch dispatch = {
        .spool = &spool, .request = request, .collect = collect, .data = &collection};
    struct error *error = measure_in(&dispatch, measurer, commits, plan);
    machine_rule_deinit(&collection.machines);
    error = spool_close(&spool, error);
    /* A node that was lost has left its worktree registered. */
    return error_first(error, worktrees_clean(measurer->repository));
}

struct delivery {
    const char *folder;
    const struct commits *commits;
    size_t delivered;
};

static struct error *deliver(void *data, const char *id, const struct side *side,
                             const char *broken)
{
    struct delivery *delivery = data;
    size_t index = commits_find(delivery->commits, span_of(id));
    AUTO_FREE char *path = breakage_path(delivery->folder, index);
    if (broken)
        TRY(atomic_file_write(path, span_of(broken)));
    delivery->delivered++;
    return task_save_results(delivery->folder, index, &side->results);
}

struct error *cluster_serve_history(const struct cluster_request *request,
                                    const struct measurer *measurer)
{
    AUTO_STRVEC(ids);
    AUTO_COMMITS(commits);
    TRY(task_read_items(request->task, &ids));
    TRY(commits_list(&commits, measurer->repository, ids.items, 0, 0));
    struct delivery delivery = {.folder = request->task, .commits = &commits};
    struct measurer on_node = *measurer;
    on_node.narrator = NULL;
    on_node.deliver = deliver;
    on_node.deliver_data = &delivery;
    AUTO_FREE const struct commit **list = xcalloc(commits.count, sizeof(struct commit *));
    for (size_t i = 0; i < commits.count; i++)
        list[i] = &commits.items[i];
    unsigned failures = 0;
    TRY(measurer_run(&on_node, list, commits.count, &failures));
    if (signals_received())
        return NULL;
    /* The measurer has warned of the cause, which lies with this machine. */
    if (delivery.delivered < commits.count)
        return error_new("this node cannot check the commit out, or lacks what its build needs");
    return task_write_mark(request->task, failures ? MARK_FAILURES : MARK_CLEAN);
}
