/*
 * Which code a suite measured: the commit that was checked out, and how the tracked files differed
 * from it. A batch that says so can later be held against the checkout.
 */
#pragma once

#include "ghc-perf/base/strvec.h"
#include "ghc-perf/git/repository.h"
#include "ghc-perf/results/batch.h"

/* All zeroes is code that is not known. */
struct source_state {
    char *commit;
    char *changes;         /* a hash; NULL if there are none */
    struct strvec added;   /* tracked files that the commit lacks; the hash covers them too */
    struct strvec outputs; /* tracked files that the suite writes, and that so are no source */
};

/* WRITTEN has the absolute paths of the files that the suite writes. */
void source_state_read(struct source_state *state, const struct repository *repository,
                       const struct strvec *written);
void source_state_deinit(struct source_state *state);
/* Adds it to the open batch of BENCHMARK. */
void source_state_record(const struct source_state *state, struct results *results,
                         const char *benchmark);
/* Call it after the last batch. A file that is written after it has a later date than that.
 */
void source_state_settle(const struct source_state *state);

/* Holds batches against a checkout, and asks git once for each state of the code. */
struct source_check {
    const struct repository *repository;
    /*
     * When the last batch ended, or 0. A file that git did not track then is not in the hash, so
     * one that it tracks now is a change only if it was written after this.
     */
    uint64_t ended;
    struct interner states;
    struct strvec answers;
};

/* The time for a source_check of these batches. */
uint64_t source_end_of(const struct batches *batches);
/* How the checkout differs from the code that BATCH is of. NULL if it does not, or none can tell.
 */
const char *source_check_batch(struct source_check *check, const struct batch *batch);
void source_check_deinit(struct source_check *check);
