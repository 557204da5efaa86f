/*
 * Slurm's own commands: sbatch, squeue and scancel. All the jobs of one ghc-perf share a random
 * name, by which they are listed and cancelled, so that no other job is ever touched.
 */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/interner.h"
#include "ghc-perf/base/strvec.h"

#define JOB_NAME_PREFIX "ghc-perf-"

struct slurm {
    char *job_name;
    struct strvec options;   /* The user's options of sbatch. */
    char *throttle;          /* What the user puts after the indexes of an array: "%4", or "". */
    struct strvec variables; /* The environment of the commands, and so of the jobs. */
};

/* OPTIONS is the value of --slurm. It fails if Slurm is not installed. */
MUST_USE struct error *slurm_init(struct slurm *slurm, const char *options, char *const *variables);
void slurm_deinit(struct slurm *slurm);

/*
 * Submits an array job of COUNT tasks, each of which runs the shell SCRIPT on a node of its own and
 * prints to FOLDER/INDEX/LOG_NAME. The caller frees *JOB_ID.
 */
struct array_job {
    size_t count;
    const char *script, *folder, *log_name;
};

MUST_USE struct error *slurm_submit(const struct slurm *slurm, struct array_job job, char **job_id);
/* Cancels every job that has this name. */
MUST_USE struct error *slurm_cancel(const struct slurm *slurm, const char *job_name);

enum slurm_phase {
    SLURM_FORGOTTEN, /* Slurm drops a task from its queue some minutes after its end. */
    SLURM_PENDING,
    SLURM_RUNNING,
    SLURM_COMPLETED,
    SLURM_FAILED, /* It ended in any other way: by an error, a time limit or a node's failure. */
};

struct slurm_task {
    enum slurm_phase phase;
    const char *state;  /* Slurm's word, such as TIMEOUT. */
    const char *detail; /* Its node, or the reason why it has none. */
};

/* What the queue holds of our jobs. All zeroes is nothing. */
struct slurm_queue {
    struct interner ids; /* Each is JOB_INDEX. */
    struct strvec states, details;
};

MUST_USE struct error *slurm_queue_read(struct slurm_queue *queue, const struct slurm *slurm);
void slurm_queue_deinit(struct slurm_queue *queue);
/* The texts belong to the queue. */
struct slurm_task slurm_queue_find(const struct slurm_queue *queue, const char *id);
