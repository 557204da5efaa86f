/* Finding the results that new ones are to be judged against. */
#pragma once

#include "ghc-perf/git/commits.h"
#include "ghc-perf/history/notes/records.h"

struct baseline_search {
    struct note_scope scope;
    const char *ci_env; /* or NULL, to choose one */
    const char *start;  /* the commit that the search starts from */
    bool includes_start;
    const struct interner
        *wanted; /* a baseline must have one of these tests, encoded as in labels */
    const struct strvec *passed_over; /* commits whose local results do not serve; or NULL */
};

struct baseline {
    char *id; /* NULL if none was found */
    char *subject;
    char *env;
    bool from_ci;
    struct stored_results stored;
};

/*
 * The nearest measured ancestor: of those that are no ancestor of another, the one that the
 * fewest parent links lead to. BASELINE must be deinitialised even if this fails.
 */
MUST_USE struct error *baseline_find(struct baseline *baseline, const struct repository *repository,
                                     const struct baseline_search *search);
/* For a BASELINE whose other fields are set: loads its results, from the notes that they name. */
MUST_USE struct error *baseline_load(struct baseline *baseline, const struct repository *repository,
                                     const char *way);
void baseline_deinit(struct baseline *baseline);
