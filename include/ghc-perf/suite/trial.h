/* Measuring a benchmark of a suite, alone or interleaved with the same one of other checkouts. */
#pragma once

#include "ghc-perf/run/runner.h"
#include "ghc-perf/suite/suite.h"

struct trial {
    const struct suite *suite;
    const struct benchmark *benchmark;
    struct results *into; /* gets one batch, which says so if the benchmark could not run */
    int log;              /* for all that it prints, and our warnings of it; or -1 */
    char *failure;        /* afterwards: the first thing that went wrong, or NULL */
    unsigned good_runs;
};

struct trial_options {
    unsigned repeat; /* or 0, for each benchmark's own */
    const struct warner *warner;
    struct interner *used; /* if not NULL, gets the name in each declaration that met its metric */
};

/* A benchmark's failure is no error. The caller frees each trial's failure. */
MUST_USE struct error *trials_run(struct trial *trials, size_t count,
                                  const struct trial_options *options);
