/*
 * Recording which code a suite measured.
 *
 * The source state is the commit that was checked out, and a hash of how the tracked files differed
 * from it. It is stored in the context of each batch, so that source_check.h can later tell whether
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
