/*
 * The baselines of a set of results: the nearest measured ancestor, and older ones for the
 * benchmarks that it lacks, or did not measure whole. Such a benchmark must not pass for a new one.
 */
#pragma once

#include "ghc-perf/git/commits.h"
#include "ghc-perf/history/baselines/baseline.h"
#include "ghc-perf/history/baselines/blocks.h"

struct set_member {
    struct baseline baseline;
    struct strvec tests;  /* that it serves for */
    size_t distance;      /* in commits, from HEAD */
    struct blocks blocks; /* in the messages of those commits */
};

struct baseline_set {
    ARRAY(struct set_member) members; /* the nearest comes first; none if there is no baseline */
    struct interner served;
    ARRAY(size_t) servers; /* for each test that is served, the place of its member */
    bool only_served;      /* other tests are not compared at all */
};

/* SEARCH's `wanted` is ignored. SET must be deinitialised even if this fails. */
MUST_USE struct error *baseline_set_find(struct baseline_set *set,
                                         const struct repository *repository,
                                         struct baseline_search search, const char *head,
                                         const struct side *new);
/* Adds an empty member for COMMIT, with the blocks since it, and no results yet. */
MUST_USE struct error *baseline_set_add(struct baseline_set *set,
                                        const struct repository *repository,
                                        const struct commit *commit, const char *env,
                                        const char *head);
/* Lets the last member serve for those of TESTS that it has, and that no other serves for. */
void baseline_set_serve(struct baseline_set *set, const struct strvec *tests);
void baseline_set_drop_last(struct baseline_set *set);
void baseline_set_deinit(struct baseline_set *set);
/* The member that serves for TEST, or else the nearest. The set must not be empty. */
const struct set_member *baseline_set_member(const struct baseline_set *set, const char *test);
/* Whether TEST is to be compared, and with this member. */
bool baseline_set_assigns(const struct baseline_set *set, const char *test,
                          const struct set_member *member);
bool baseline_sets_equal(const struct baseline_set *a, const struct baseline_set *b);

/*
 * Fills the two sides, which are empty, with the batches of the baselines and of NEW that are to be
 * compared. With ALLOW_NEW, a benchmark that no baseline measured whole counts as a new one.
 */
void baseline_set_choose_batches(const struct baseline_set *set, const struct side *new,
                                 bool allow_new, struct side *base_side, struct side *new_side);
