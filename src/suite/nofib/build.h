/* A benchmark of nofib that has been built in a temporary folder, and is ready to run. */
#pragma once

#include "ghc-perf/base/system/scratch.h"
#include "ghc-perf/results/results.h"
#include "ghc-perf/suite/suite.h"

/* The caller sets the first two fields, and leaves the rest zeroed. */
struct nofib_build {
    const struct suite *suite;
    const struct benchmark *benchmark;

    struct scratch holder;
    char *folder;           /* The copy of the benchmark's folder, in which it runs. */
    char *failure;          /* Why it cannot run, or NULL. */
    struct strbuf log;      /* What the tools printed. */
    struct results figures; /* The rows that its batch gets of the build. */
    /* These paths start at `folder`. Any of them may be NULL. */
    char *input, *expected_stdout, *expected_stderr;
};

/*
 * Makes the builds, JOBS at a time. A build's failure is not an error, but a shortage on this
 * machine is. After a request to stop, none of them may be used.
 */
MUST_USE struct error *nofib_builds_make(struct nofib_build *builds, size_t count, unsigned jobs);
void nofib_build_deinit(struct nofib_build *build);
/* Turns the benchmark's PLAN and BASE launch into those that run the build, which they borrow. */
void nofib_build_prepare_run(const struct nofib_build *build, struct plan *plan,
                             struct launch *base);
