/* Where a branch left the repository's default branch. */
#pragma once

#include "ghc-perf/git/repository.h"

/* All zeroes if HEAD is on the default branch, or is not related to it. */
struct branch_point {
    char *id;
    char *branch; /* the default one */
};

/* NAMED is the default branch, or NULL to find that out. POINT must be deinitialised. */
MUST_USE struct error *branch_point_find(struct branch_point *point,
                                         const struct repository *repository, const char *head,
                                         const char *named, const struct warner *warner);
void branch_point_deinit(struct branch_point *point);
