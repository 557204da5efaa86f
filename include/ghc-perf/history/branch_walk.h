/*
 * Baselines within a branch. Its branch point says nothing of a benchmark that the branch adds, or
 * of a figure whose change it accepts. So each benchmark is also judged from the first measured
 * commit that has it, and from the first after each block that names it.
 */
#pragma once

#include "ghc-perf/history/baseline_set.h"

struct branch_walk {
    const struct repository *repository;
    struct shelf shelf;
    const char *head;
    const struct baseline_set *nearest; /* which has been judged against already */
    struct commits commits;
    enum standing *standings;
    struct strvec tests;
    /* For each test: its next baseline must have fewer blocks after it than this that name it. */
    ARRAY(size_t) limits;
};

/* Fill in the first four first. AT_FORK is the set of the commit FORK. */
MUST_USE struct error *branch_walk_begin(struct branch_walk *walk, const char *fork,
                                         const struct baseline_set *at_fork,
                                         const struct side *new);
/* Fills SET, which is empty, with the next baseline of each test. It stays empty after the last. */
MUST_USE struct error *branch_walk_next(struct branch_walk *walk, struct baseline_set *set);
void branch_walk_deinit(struct branch_walk *walk);
