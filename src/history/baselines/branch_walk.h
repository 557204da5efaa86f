/*
 * Finding baselines within a branch.
 *
 * The branch point is no baseline for a benchmark that the branch adds, nor for a figure whose
 * change a Metric block of the branch accepts. From that commit on, the benchmark is pending, which
 * means that it needs a new baseline. The walk goes forwards through the branch, and along each
 * line of descent the first commit that has measured a pending benchmark becomes one.
 */
#pragma once

#include "ghc-perf/history/baselines/set.h"

struct branch_walk {
    /* The caller sets these, and zeroes the rest. */
    const struct repository *repository;
    struct note_scope scope;
    const char *head;
    const struct baseline_set *nearest; /* HEAD has been compared with these already. */
    /* For each figure of HEAD, the change that would be a regression. The walk frees the array. */
    ARRAY(struct metric_change) regressions;

    struct commits commits;           /* those of the branch, of which HEAD is the last */
    enum commit_state *states;        /* for each commit */
    struct interner *pending;         /* for each commit, the tests that are pending after it */
    struct interner pending_at_start; /* the tests that are pending at the branch point */
    size_t next;                      /* the index of the commit to visit next */
};

/* START is the branch point's commit, and AT_START the baselines that were found from there. */
MUST_USE struct error *branch_walk_begin(struct branch_walk *walk, const char *start,
                                         const struct baseline_set *at_start);
/* Fills SET, which is empty, with the next baseline. After the last one, SET stays empty. */
MUST_USE struct error *branch_walk_next(struct branch_walk *walk, struct baseline_set *set);
/* Whether a shallow clone lacks commits of the branch that could have been baselines. */
bool branch_walk_is_cut_short(const struct branch_walk *walk);
void branch_walk_deinit(struct branch_walk *walk);
