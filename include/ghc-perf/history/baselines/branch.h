/*
 * The branch point: the commit at which HEAD's branch left the repository's default branch, which
 * is their merge base.
 */
#pragma once

#include "ghc-perf/git/repository.h"

/* All zeroes means that there is none: HEAD is on the default branch, or is not related to it. */
struct branch_point {
    char *id;
    char *branch; /* the name of the default branch */
};

/* If DEFAULT_BRANCH is NULL it is guessed, and WARNER is told if there is none to be found. */
MUST_USE struct error *branch_point_find(struct branch_point *point,
                                         const struct repository *repository, const char *head,
                                         const char *default_branch, const struct warner *warner);
void branch_point_deinit(struct branch_point *point);
