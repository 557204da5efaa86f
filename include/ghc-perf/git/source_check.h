/*
 * Telling whether the checkout still holds the code that a batch measured. source_state.h describes
 * what a batch records about its code.
 */
#pragma once

#include "ghc-perf/base/strvec.h"
#include "ghc-perf/git/repository.h"
#include "ghc-perf/results/batch.h"

/* The caller sets the first two fields, and zeroes the rest. */
struct source_check {
    const struct repository *repository;
    /*
     * When the last batch ended, or 0 to ignore the dates of files. A file that git did not track
     * at that time is not in the recorded hash. If git tracks it now, it counts as a change only if
     * it was written after this time.
     */
    uint64_t ended;
    /* Batches often share a source state, so git is asked only once about each. */
    struct interner states;
    struct strvec differences; /* for each of those states; "" if there is none */
};

/* When the last of these batches ended, in nanoseconds since 1970, or 0 if none says. */
uint64_t source_end_of(const struct batches *batches);
/*
 * Says how the checkout differs from the code of BATCH, in a phrase that can follow "was measured"
 * and that CHECK owns. Returns NULL if it does not differ, or if that cannot be told.
 */
const char *source_check_batch(struct source_check *check, const struct batch *batch);
void source_check_deinit(struct source_check *check);
