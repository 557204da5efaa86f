/*
 * A stale batch was measured on other code than it is offered for, and so would hide the changes
 * since. A batch is known to be stale if an ancestor of HEAD holds it already, or if its recorded
 * source state differs from the checkout. Any other batch is called fresh.
 */
#pragma once

#include "ghc-perf/analysis/side.h"
#include "ghc-perf/git/repository.h"

struct stale_search {
    const char *head;   /* the commit that the results are offered for, or are built on */
    bool from_notes;    /* The results are stored on that commit, and not read from a file. */
    bool by_checkout;   /* The source states of batches are compared with the checkout. */
    bool allow_partial; /* A benchmark with only stale batches is dropped, unless all are such. */
};

/*
 * Removes the stale batches from SIDE, with a warning, and sets *REASON to NULL. But if that would
 * leave a benchmark with no batch, SIDE stays as it is and *REASON says why that one is stale, for
 * the caller to free.
 */
MUST_USE struct error *stale_remove(struct side *side, const struct repository *repository,
                                    const struct stale_search *search, const struct warner *warner,
                                    char **reason);
