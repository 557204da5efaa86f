/* A build is a commit that has been checked out and compiled, so that benchmarks can run in it. */
#pragma once

#include "ghc-perf/history/measuring/commit_log.h"
#include "ghc-perf/history/measuring/measurer.h"

/* All zeroes is no build. */
struct build {
    const struct commit *commit;
    struct worktree worktree;
    struct suite suite; /* The user's present suite, with its folders in the worktree. */
    struct side side;   /* What has been measured so far. */
    struct commit_log log;
    char *broken;          /* Why it cannot be measured, or NULL. */
    bool machine_at_fault; /* It is broken only on this machine, so that is not to be stored. */
    unsigned failures;     /* The benchmarks that failed, apart from those counted next. */
    unsigned too_new;      /* The benchmarks that failed, and that its own suite lacks. */
    bool has_own_suite;    /* The commit has a suite file of its own. */
    struct interner own_benchmarks; /* The names in that file. */
};

/* Checks COMMIT out and builds it. If either fails, the build is broken, which is not an error. */
MUST_USE struct error *build_init(struct build *build, const struct measurer *measurer,
                                  const struct commit *commit);
void build_deinit(struct build *build);
