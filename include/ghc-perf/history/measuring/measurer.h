/*
 * Measures commits, and stores the results in their notes.
 *
 * A measurer checks each commit out in a worktree of its own, builds it, and runs a suite there.
 * The suite is always the user's present one, so that all commits are measured alike. A commit is
 * broken if it does not build, or if every benchmark fails. That is stored too.
 */
#pragma once

#include "ghc-perf/git/commits.h"
#include "ghc-perf/history/measuring/worktree.h"
#include "ghc-perf/history/notes/records.h"
#include "ghc-perf/suite/suite.h"

struct suite_copy {
    struct strbuf folder, text;
};

struct measurer {
    /* The caller sets these. */
    const struct repository *repository;
    struct note_scope scope;
    const char *suite_path;
    unsigned repeat; /* The runs of each benchmark, or 0 for as many as the suite says. */
    const struct warner *warner;
    const struct warner *narrator; /* Is told of each step. It may be NULL. */
    /* Saves results that could not be stored, and returns their path, or NULL if it fails too. */
    char *(*rescue)(const struct results *results);
    /* Unless it is NULL, it gets what would be stored on the commit ID; see records_add. */
    struct error *(*deliver)(void *data, const char *id, const struct side *side,
                             const char *broken);
    void *deliver_data;
    /*
     * On a node of a cluster, this is the suite as the submitting machine read it, since the user's
     * checkout may have moved on. Elsewhere it is NULL.
     */
    const struct suite_copy *copy;

    /* measurer_init sets these. */
    struct strbuf suite_text;
    struct suite suite; /* As it is in the user's checkout. */
    bool suite_in_checkout;
    char *suite_folder; /* From the top of a checkout. */
};

/* Loads and checks the suite, catches requests to stop, and clears up after killed runs. */
MUST_USE struct error *measurer_init(struct measurer *measurer);
void measurer_deinit(struct measurer *measurer);

/*
 * Builds all of COMMITS, measures them interleaved, and stores the results. It adds to *FAILURES
 * the number of commits that are broken or have a failed benchmark, which is not an error.
 */
MUST_USE struct error *measurer_run(const struct measurer *measurer,
                                    const struct commit *const *commits, size_t count,
                                    unsigned *failures);
