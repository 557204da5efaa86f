/*
 * Recording which code a suite measured, and comparing that with the checkout.
 *
 * The source state is the commit that was checked out, and a hash of how the tracked files differed
 * from it. It is stored in the context of each batch, so that a source_check can later tell whether
 * the checkout still holds that code.
 */
#pragma once

#include "ghc-perf/base/strvec.h"
#include "ghc-perf/git/repository.h"
#include "ghc-perf/results/batch.h"

/* All zeroes means that the code is not known. */
struct source_state {
    char *commit;
    char *changes;         /* a hash of the uncommitted changes, or NULL if there are none */
    struct strvec added;   /* tracked files that the commit lacks, which the hash covers too */
    struct strvec outputs; /* tracked files that the suite writes, which the hash leaves out */
};

/* Reads the state of the checkout. WRITTEN has the absolute paths of the suite's output files. */
void source_state_read(struct source_state *state, const struct repository *repository,
                       const struct strvec *written);
void source_state_deinit(struct source_state *state);
/* Adds the state, and the present time, to the context of the open batch of BENCHMARK. */
void source_state_record(const struct source_state *state, struct results *results,
                         const char *benchmark);
/*
 * Call this after the last batch. It waits a few milliseconds, so that any file that is written
 * afterwards gets a later date than the time that was recorded.
 */
void source_state_settle(const struct source_state *state);

/* Compares batches with the checkout. The caller sets the first two fields, and zeroes the rest. */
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
