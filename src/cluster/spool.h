/*
 * The spool is the shared folder in which one command keeps its tasks. It holds a folder for each
 * array job, and in that one for each task (see task.h). It outlasts the command only if that is
 * killed or fails. The next command then cancels the jobs that were left, and takes what they had
 * finished.
 */
#pragma once

#include "cluster/slurm.h"

/* All zeroes is a closed one. */
struct spool {
    char *path; /* It is absolute. */
    int lock;
    struct slurm slurm;
    unsigned job_count;      /* The array jobs that we have submitted. */
    struct strvec leftovers; /* The folders of the tasks that an earlier command left finished. */
};

/* OPTIONS and VARIABLES are as for slurm_init. */
MUST_USE struct error *spool_open(struct spool *spool, const char *path, const char *options,
                                  char *const *variables);
/* Creates the folder of the next array job. The caller frees *FOLDER. */
MUST_USE struct error *spool_add_job(struct spool *spool, char **folder);
/*
 * Cancels whatever is left of our jobs, and removes the spool. After an ERROR, which it returns,
 * the spool stays if it has finished tasks, as their results may not have been stored.
 */
MUST_USE struct error *spool_close(struct spool *spool, struct error *error);
