/* Building commits and measuring them by one suite file, which is the user's present one. */
#pragma once

#include "ghc-perf/git/commits.h"
#include "ghc-perf/history/measuring/worktree.h"
#include "ghc-perf/history/notes/records.h"
#include "ghc-perf/suite/trial.h"

struct measurer {
    const struct repository *repository;
    struct note_scope scope;
    const char *suite_path;
    unsigned repeat; /* or 0 for the suite's own */
    const struct warner *warner;
    const struct warner *narrator;                  /* is told of each step; may be NULL */
    char *(*rescue)(const struct results *results); /* saves them elsewhere, and gives the path */
    struct strbuf suite_text;
    struct suite suite; /* as it is in the user's checkout */
    bool suite_in_checkout;
    char *suite_folder; /* from the top of a checkout */
};

/* Fill in the first seven first. Checks the suite, and clears up after earlier runs. */
MUST_USE struct error *measurer_begin(struct measurer *measurer);
void measurer_deinit(struct measurer *measurer);

/* A commit, checked out and built. All zeroes is none. */
struct build {
    const struct commit *commit;
    struct worktree worktree;
    struct suite suite;
    struct side side;
    char *log_path;
    int log;
    off_t log_start; /* of what this build has written there */
    char *broken;    /* why it cannot be measured, or NULL */
    bool blameless;  /* it is broken by this machine's fault, so that is not recorded */
    unsigned failures;
    unsigned
        too_old; /* benchmarks that failed, and that the commit's own suite does not have yet */
    struct interner own_benchmarks;
    bool has_own_suite;
};

/* A build that fails is broken, and no error. BUILD must be deinitialised even if this fails. */
MUST_USE struct error *build_init(struct build *build, const struct measurer *measurer,
                                  const struct commit *commit);
void build_deinit(struct build *build);
/* Interleaves the builds that are not broken. ONLY names one benchmark, or is NULL. */
MUST_USE struct error *builds_measure(struct build *const *builds, size_t count,
                                      const struct measurer *measurer, const char *only,
                                      unsigned repeat);

/* Builds these commits, measures them together and stores that. Adds to *TROUBLED those broken or
 * with a failed benchmark. */
MUST_USE struct error *measurer_run(const struct measurer *measurer,
                                    const struct commit *const *commits, size_t count,
                                    unsigned *troubled);
/* Whether the commit lacks whole figures of any of the suite's benchmarks, as they are now defined.
 */
MUST_USE struct error *measurer_find_gap(const struct measurer *measurer, const char *id,
                                         bool *gap);
/* The file that holds what a commit's build and benchmarks printed, for the caller to free. */
char *commit_log_path(const struct repository *repository, const char *id);
