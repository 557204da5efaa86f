/* How the tracked files of the checkout differ from a commit, leaving out generated files. */
#pragma once

#include "ghc-perf/git/repository.h"

/* Paths are relative to the top of the checkout. */
struct checkout_diff {
    char *hash;          /* of the names and contents of the files that differ; NULL if none do */
    char *example;       /* the first of those files */
    struct strvec added; /* files that the commit lacks, and that are in the hash */
    struct strvec unhashed; /* files that the commit lacks, and that were left out of the hash */
};

/*
 * Fills DIFF, which must be zeroed. The files in OUTPUTS are ignored. Of the files that COMMIT
 * lacks, only those in HASHED_ADDITIONS go into the hash, or all if that is NULL.
 */
MUST_USE struct error *checkout_diff_read(struct checkout_diff *diff,
                                          const struct repository *repository, const char *commit,
                                          const struct strvec *outputs,
                                          const struct strvec *hashed_additions);
void checkout_diff_deinit(struct checkout_diff *diff);

/* A date in the unit of KEY_SOURCE_TIME, which is nanoseconds since 1970. */
static inline uint64_t source_time_of(int64_t seconds, int64_t nanoseconds)
{
    enum { NANOSECONDS_IN_A_SECOND = 1000000000 };
    return (uint64_t)seconds * NANOSECONDS_IN_A_SECOND + (uint64_t)nanoseconds;
}
