/* Measures one command, round by round, into one batch. */
#pragma once

#include "ghc-perf/results/results.h"
#include "ghc-perf/run/collector.h"
#include "ghc-perf/run/input.h"
#include "ghc-perf/run/plan.h"

struct runner_setup {
    const struct plan *plan;
    const char *name;
    char *const *words;
    const char *command;  /* as the user would type it */
    const char *batch_id; /* NULL for a new one */
    struct input *input;
    struct results *results;
    const struct warner *warner;
    collector_setup *extra; /* one more collector, or NULL */
    const void *extra_data;
    void (*before_output)(void); /* called before we pass the program's output on; may be NULL */
};

struct runner_tally {
    unsigned warmups;
    unsigned rounds; /* good or not */
    unsigned good;
    unsigned failures; /* of rounds and warm-ups */
};

struct runner;

/* Checks all that can be checked before a run, and opens the batch. Only --prepare is run. */
MUST_USE struct error *runner_create(const struct runner_setup *setup, struct runner **runner);
/* Leaves no process behind. */
void runner_destroy(struct runner *runner);
void runner_release(struct runner **runner);

/* For when another command will run first, and undo the first --prepare. */
void runner_forget_preparation(struct runner *runner);

/* Each does from one to MOST runs, unless a signal asks us to stop. A failed run is no error. */
MUST_USE struct error *runner_warm_up(struct runner *runner, unsigned most);
MUST_USE struct error *runner_measure(struct runner *runner, unsigned most);

struct runner_tally runner_tally(const struct runner *runner);
/*
 * Records that a signal or the error STOP (which may be NULL) cut the batch short. Returns STOP,
 * or else an error for missing figures that the user insisted on.
 */
MUST_USE struct error *runner_finish(struct runner *runner, struct error *stop);
