/*
 * A trial measures one benchmark of a suite into one batch. Several trials can be run interleaved,
 * as when the same benchmark is measured in the checkouts of several commits.
 */
#pragma once

#include "ghc-perf/results/results.h"
#include "ghc-perf/suite/suite.h"

struct nofib_build;

struct trial {
    const struct suite *suite;
    const struct benchmark *benchmark;
    /* For a benchmark of nofib. If it is NULL, the trial makes a build of its own. */
    const struct nofib_build *build;
    struct results *into; /* It gets one batch, even if the benchmark could not be run. */
    /* Unless it is -1, it gets all that the benchmark prints, and our warnings about it. */
    int log;

    /* trials_run sets these. */
    char *failure; /* The first thing that went wrong, or NULL. The caller frees it. */
    unsigned good_runs;
};

struct trial_options {
    unsigned repeat; /* Unless it is 0, it overrides each benchmark's number of runs. */
    const struct warner *warner;
    /* Unless it is NULL, it gets the metric name of each declaration that applied to a figure. */
    struct interner *used;
};

/*
 * A benchmark's failure is not an error. A shortage on this machine, such as a full disk, is one,
 * and no trial then has a `failure`.
 */
MUST_USE struct error *trials_run(struct trial *trials, size_t count,
                                  const struct trial_options *options);
/* Returns what would be the `failure` of the trial that gave BENCHMARK's batch. Free it. */
char *trial_failure_in(const struct results *results, const char *benchmark);
