/*
 * --slurm: spreads the benchmarks of a suite, or the commits of a history, over a cluster.
 *
 * Each node runs the same command line as we did. So a command calls the same function at both
 * ends, and that either submits the tasks or does one of them. src/cluster/task.h says how the two
 * ends talk, and docs/cluster.md what users can rely on.
 */
#pragma once

#include "ghc-perf/history/measuring/catch_up.h"
#include "ghc-perf/suite/session.h"

struct cluster_request {
    const char *options;     /* The user's options of sbatch. */
    char *task;              /* The folder of the task that we are to do, or NULL. */
    struct suite_copy suite; /* cluster_read_suite sets it. */
    const struct warner *warner;
    const struct warner *narrator;      /* It may be NULL. */
    void (*show_log)(struct span text); /* It is given what a finished task has printed. */
};

/* Sets `task`. It must be called before any program is started. */
void cluster_request_find_task(struct cluster_request *request);
void cluster_request_deinit(struct cluster_request *request);

/* Does what session_group_measure does, on the nodes. The tasks are kept in the folder SPOOL. */
MUST_USE struct error *cluster_measure_sessions(const struct cluster_request *request,
                                                const char *spool, struct session_group *group);
/* Does the request's task for that. */
MUST_USE struct error *cluster_serve_sessions(const struct cluster_request *request,
                                              struct session_group *group);

/* Does what catch_up does, on the nodes. */
MUST_USE struct error *cluster_catch_up(const struct cluster_request *request,
                                        const struct measurer *measurer,
                                        const struct commits *commits,
                                        const struct catch_up_plan *plan, unsigned *failures);
/* On a node, reads the suite that the measurer of the request's task is to have. */
MUST_USE struct error *cluster_read_suite(struct cluster_request *request);
/* Does the request's task, with that measurer. */
MUST_USE struct error *cluster_serve_history(const struct cluster_request *request,
                                             const struct measurer *measurer);
