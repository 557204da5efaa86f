/*
 * The baselines of one comparison. The nearest measured ancestor may lack a benchmark, or may not
 * have measured it whole. Such a benchmark must not pass for a new one, so it gets an older
 * baseline. Each benchmark is assigned to at most one baseline, which has measured it whole.
 */
#pragma once

#include "ghc-perf/history/baselines/baseline.h"

/* All zeroes is the empty set, which means that there is no baseline. */
struct baseline_set {
    struct baseline *items; /* The nearest comes first. */
    size_t count, capacity;
    struct interner assigned;  /* the benchmarks that are assigned to a baseline */
    ARRAY(size_t) assigned_to; /* for each of those, the index of its baseline */
    /* If set, other benchmarks are not compared. Otherwise they go with the nearest baseline. */
    bool only_assigned;
};

/*
 * Finds baselines for the benchmarks of NEW, which are the results of the commit HEAD. The fields
 * `tests` and `skipped` of SEARCH are ignored.
 */
MUST_USE struct error *baseline_set_find(struct baseline_set *set,
                                         const struct repository *repository,
                                         struct baseline_search search, const char *head,
                                         const struct side *new);
void baseline_set_deinit(struct baseline_set *set);

/* Adds COMMIT as a baseline, with the blocks between it and HEAD, but does not load its results. */
MUST_USE struct error *baseline_set_add(struct baseline_set *set,
                                        const struct repository *repository,
                                        const struct commit *commit, const char *env,
                                        const char *head);
/* Assigns to the last baseline each of TESTS that it measured whole and that has none yet. */
void baseline_set_assign(struct baseline_set *set, const struct strvec *tests);
/* Removes the last baseline, to which nothing may be assigned. */
void baseline_set_drop_last(struct baseline_set *set);

/* The baseline that TEST is assigned to, or else the nearest. The set must not be empty. */
const struct baseline *baseline_set_lookup(const struct baseline_set *set, const char *test);
/* Whether TEST is to be compared with BASELINE, which is one of the set. */
bool baseline_set_compares(const struct baseline_set *set, const char *test,
                           const struct baseline *baseline);
/* Whether the two sets have the same commits, in the same order. */
bool baseline_sets_equal(const struct baseline_set *a, const struct baseline_set *b);
