/* Finding batches that are not of the code that they are offered for, and would hide its changes.
 */
#pragma once

#include "ghc-perf/analysis/side.h"
#include "ghc-perf/git/repository.h"

struct stale_search {
    const char *head;   /* the commit that the results are offered for, or are built on */
    bool stored;        /* they are that commit's own notes, and not a file */
    bool by_checkout;   /* also holds a suite's batches against the checkout as it is now */
    bool allow_partial; /* a benchmark with only stale batches is left out, and is no error */
};

/*
 * Removes from SIDE each batch that an ancestor of HEAD holds, or that is of other source files.
 * If a benchmark has no others, *REASON gets why, for the caller to free, and SIDE stays as it is.
 */
MUST_USE struct error *stale_remove(struct side *side, const struct repository *repository,
                                    const struct stale_search *search, const struct warner *warner,
                                    char **reason);
