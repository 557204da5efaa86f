/*
 * A runner measures one command into one batch. It knows how to make a warm-up or a round, and how
 * to record what came of it. schedule.h decides when it does so, and is what other code calls.
 */
#pragma once

#include "ghc-perf/run/collector.h"
#include "ghc-perf/run/compile.h"

/* All that it points to must outlive the runner. */
struct runner_setup {
    const struct plan *plan;
    const char *name;          /* The benchmark's name. */
    char *const *words;        /* The program and its arguments. */
    const char *command;       /* The command as the user would type it. */
    const struct launch *base; /* Its folder, variables and descriptors, or NULL for our own. */
    struct input *input;
    struct results *results;
    const struct warner *warner;
    /* A collector for the main pass that comes before the table's, or NULL; see job.extra_data. */
    const struct collector_type *extra;
    const void *extra_data;
    struct compile_options compiling; /* For a program that is given as a source. */
    /* It is called before we pass on any of the program's output. It may be NULL. */
    void (*before_output)(void);
};

struct runner_tally {
    unsigned warmups;
    unsigned rounds;   /* The measured rounds, whether or not they succeeded. */
    unsigned good;     /* The rounds that succeeded. */
    unsigned failures; /* The rounds and the warm-ups that failed. */
};

struct runner;

/*
 * Checks all that can be checked before a run, and opens the batch. It runs only --prepare, and any
 * build. BATCH_ID must outlive the runner.
 */
MUST_USE struct error *runner_create(const struct runner_setup *setup, const char *batch_id,
                                     struct runner **runner);
/* Ends every process that the runner started. RUNNER may be NULL. */
void runner_destroy(struct runner *runner);

/* Makes the first run repeat --prepare. Call it if another command may run first and undo that. */
void runner_forget_preparation(struct runner *runner);

/*
 * Each of these makes from one to MOST warm-ups or rounds, unless a signal asks us to stop. A run
 * that fails is recorded, and is not an error.
 */
MUST_USE struct error *runner_warm_up(struct runner *runner, unsigned most);
MUST_USE struct error *runner_measure(struct runner *runner, unsigned most);

struct runner_tally runner_tally(const struct runner *runner);
/*
 * Completes the batch, and records whether a signal or the error STOP cut it short. STOP may be
 * NULL. Returns STOP, or else an error for missing figures that the user insisted on.
 */
MUST_USE struct error *runner_finish(struct runner *runner, struct error *stop);
