/* The tasks of `suite` and `nofib`. Each is the build, or one benchmark with all its variants. */
#include <unistd.h>

#include "cluster/dispatch.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/results/context.h"

struct submitter {
    const struct cluster_request *request;
    struct spool spool;
};

/* The results of a task: a set for each session. */
struct parts {
    struct results *items;
    size_t count;
};

static void parts_deinit(struct parts *parts)
{
    for (size_t i = 0; i < parts->count; i++)
        results_deinit(&parts->items[i]);
    free(parts->items);
}

/* PARTS needs its deinit even after a failure. */
static struct error *parts_load(struct parts *parts, const char *folder, size_t count)
{
    *parts = (struct parts){.items = xcalloc(count, sizeof *parts->items), .count = count};
    for (size_t i = 0; i < count; i++)
        TRY(task_load_results(folder, i, &parts->items[i]));
    return NULL;
}

static struct error *collect(void *data, const struct task *task, enum task_mark mark)
{
    struct session_group *group = data;
    AUTO(parts_deinit) struct parts parts;
    TRY(parts_load(&parts, task->folder, group->count));
    return session_group_receive(group, &task->items, parts.items);
}

static struct error *submit(void *data, struct session_group *group, const struct strvec *names)
{
    struct submitter *submitter = data;
    AUTO(dispatch_deinit)
    struct dispatch dispatch = {.spool = &submitter->spool,
                                .request = submitter->request,
                                .collect = collect,
                                .data = group};
    struct task *task = NULL;
    size_t family = 0;
    for (size_t i = 0; i < names->count; i++) {
        const struct benchmark *benchmark = suite_find(group->sessions->suite, names->items[i]);
        if (!task || benchmark->family != family)
            task = dispatch_add(&dispatch, xstrdup(benchmark->name));
        family = benchmark->family;
        strvec_add(&task->items, benchmark->name);
    }
    return dispatch_run(&dispatch);
}

static bool shares_a_benchmark(const struct results *one, const struct results *other)
{
    for (uint32_t i = 0; i < one->benchmarks.entries.count; i++)
        if (interner_find(&other->benchmarks, interner_span(&one->benchmarks, i)) != NOT_INTERNED)
            return true;
    return false;
}

/* What an earlier command left counts as earlier results, which are kept only if still valid. */
static void take_leftover(struct session_group *group, const char *folder)
{
    AUTO(parts_deinit) struct parts parts;
    if (failed(parts_load(&parts, folder, group->count)))
        return;
    for (size_t i = 0; i < group->count; i++)
        if (shares_a_benchmark(&parts.items[i], &group->sessions[i].earlier[EARLIER_FROM_DELEGATE]))
            return;
    for (size_t i = 0; i < group->count; i++)
        results_merge(&group->sessions[i].earlier[EARLIER_FROM_DELEGATE], &parts.items[i], NULL);
}

struct error *cluster_measure_sessions(const struct cluster_request *request, const char *spool,
                                       struct session_group *group)
{
    struct submitter submitter = {.request = request};
    TRY(spool_open(&submitter.spool, spool, request->options, environ));
    for (size_t i = 0; i < submitter.spool.leftovers.count; i++)
        take_leftover(group, submitter.spool.leftovers.items[i]);
    group->delegate = (struct delegate){.measure = submit, .data = &submitter};
    struct error *error = session_group_measure(group);
    group->delegate = (struct delegate){0};
    return spool_close(&submitter.spool, error);
}

struct error *cluster_serve_sessions(const struct cluster_request *request,
                                     struct session_group *group)
{
    AUTO_STRVEC(names);
    TRY(task_read_items(request->task, &names));
    /* The other end tells of these. */
    group->progress = NULL;
    group->failures = NULL;
    TRY(session_group_measure_part(group, &names));
    if (signals_received())
        return NULL;
    for (size_t i = 0; i < group->count; i++)
        TRY(task_save_results(request->task, i, &group->sessions[i].results));
    return task_write_mark(request->task, group->failed ? MARK_FAILURES : MARK_CLEAN);
}
