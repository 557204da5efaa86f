/* The work of `history add`: making sure that results are of a commit, and storing them on it. */
#pragma once

#include "ghc-perf/analysis/side.h"
#include "ghc-perf/git/repository.h"
#include "ghc-perf/history/notes/scope.h"

struct add_plan {
    struct note_scope scope;
    const char *commit; /* its full ID */
    /* The user chose the commit, and so vouches that the results are not of earlier code. */
    bool commit_is_explicit;
    bool allow_dirty;   /* They may go on HEAD although the checkout differs from it. */
    char *const *files; /* the NULL-terminated paths that they were loaded from; at least one */
};

/*
 * Stores the results of SIDE, after removing any stale batches from it. *ADDED is false if the
 * commit held them all already.
 */
MUST_USE struct error *history_add(const struct repository *repository, const struct add_plan *plan,
                                   struct side *side, const struct warner *warner, bool *added);
