/*
 * A job is one command while it is being measured into one batch. It holds what collectors may read
 * about the command, and the results in which they record figures and context rows.
 */
#pragma once

#include "ghc-perf/ghc/binary/target.h"
#include "ghc-perf/results/results.h"
#include "ghc-perf/run/launch.h"
#include "ghc-perf/run/plan.h"

struct job {
    const struct plan *plan;
    const char *name;    /* The benchmark's name. */
    struct strvec words; /* The command, before any collector changed it. */
    char *built_with;    /* How we built the program, or NULL if it came as an executable. */
    struct launch base;  /* The folder, variables and descriptors that each of its launches gets. */
    struct target target; /* What kind of program the command starts. */
    const struct warner *warner;
    struct results *results;
    struct interner notes;         /* The rows that job_note has added. */
    struct error *missing_figures; /* See job_report_missing. */
    const char *batch_id;          /* Commands that are interleaved share it. */
    unsigned round;                /* The number of the last measured round, from 1. */
    bool warming_up;               /* The current run is a warm-up. */
    const void *extra_data;        /* See runner_setup.extra. */
    ARRAY(struct pass *) passes;   /* The main pass comes first. */
};

/* Returns what the user has asked of the runtime. It borrows from the job. */
struct rts_request job_rts_request(const struct job *job);
/*
 * Opens a file in our memory for the program to write, and returns its name under /proc for the
 * caller to free. In this way the program inherits no descriptor, and nothing is left on disk.
 * Returns NULL, with *FD at -1, if the program would not be allowed to open that name.
 */
char *job_open_memory_file(const struct job *job, int *fd);

/* Adds the figure BENCHMARK//PATH//NAME. PATH is already encoded, and NAME may be NULL. */
void job_record(struct job *job, const char *path, const char *name, struct number value);
/* Adds a context row, unless VALUE is NULL. */
void job_add_context(struct job *job, enum context_key key, const char *value);
/*
 * Adds a context row unless the batch has it already. Returns whether the row is new, so that the
 * caller can warn once and not after every run.
 */
bool job_note(struct job *job, enum context_key key, const char *format, ...) PRINTF_LIKE(3, 4);
/*
 * Reports that figures which the user insisted on did not come. The runs go on, and the first such
 * error becomes the command's when they are over. ERROR may be NULL.
 */
void job_report_missing(struct job *job, struct error *error);
