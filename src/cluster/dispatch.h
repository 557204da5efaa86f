/* Has Slurm do a list of tasks, takes each one's results as they arrive, and repeats lost ones. */
#pragma once

#include "cluster/spool.h"
#include "cluster/task.h"
#include "ghc-perf/cluster/cluster.h"

struct task {
    struct strvec items;
    char *title; /* What messages call it. */

    /* The rest belongs to the dispatch. */
    enum { TASK_UNSENT, TASK_SENT, TASK_DONE, TASK_GIVEN_UP } progress;
    unsigned attempts;
    char *folder, *id;   /* Those of the last attempt. The ID is Slurm's. */
    double completed_at; /* When Slurm first said so, by clock_seconds; or 0. */
};

/* The caller sets all but `tasks`, to which dispatch_add adds. */
struct dispatch {
    struct spool *spool;
    const struct cluster_request *request;
    /* Takes the results of a task, which lie in its folder. */
    struct error *(*collect)(void *data, const struct task *task, enum task_mark mark);
    void *data;
    ARRAY(struct task) tasks; /* Slurm starts them in this order. */
};

/* Adds a task that has no items yet. It takes TITLE over. The pointer lasts until the next call. */
struct task *dispatch_add(struct dispatch *dispatch, char *title);
/*
 * Returns when every task is done or given up, or at a request to stop. A task that was given up is
 * an error. Only spool_close cancels the jobs.
 */
MUST_USE struct error *dispatch_run(struct dispatch *dispatch);
void dispatch_deinit(struct dispatch *dispatch);
