/*
 * Baselines within a branch. Its branch point says nothing of a benchmark that the branch adds, or
 * of a figure whose change it accepts. Such a benchmark waits for a baseline, and along each line
 * of descent the first commit that has measured it becomes one.
 */
#pragma once

#include "ghc-perf/history/baselines/set.h"

struct branch_walk {
    const struct repository *repository;
    struct note_scope scope;
    const char *head;
    const struct baseline_set *nearest;     /* which has been judged against already */
    ARRAY(struct metric_change) worsenings; /* how each figure of HEAD could get worse */
    struct commits commits;
    enum commit_state *states;
    struct interner *waiting; /* by commit: the tests that still wait for a baseline after it */
    struct interner waiting_at_fork;
    size_t next;
};

/* Fill in the first five first. AT_FORK is the set of the commit FORK. */
MUST_USE struct error *branch_walk_begin(struct branch_walk *walk, const char *fork,
                                         const struct baseline_set *at_fork);
/* Fills SET, which is empty, with the next baseline. It stays empty after the last. */
MUST_USE struct error *branch_walk_next(struct branch_walk *walk, struct baseline_set *set);
/* Whether a shallow clone lacks commits of the branch that could have been baselines. */
bool branch_walk_is_cut_short(const struct branch_walk *walk);
void branch_walk_deinit(struct branch_walk *walk);
