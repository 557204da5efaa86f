/*
 * A baseline is a commit whose stored results new ones are compared with. This header finds one;
 * check.h gives an overview of how several are chosen and used.
 */
#pragma once

#include "ghc-perf/history/baselines/blocks.h"
#include "ghc-perf/history/notes/records.h"

struct baseline {
    char *id;      /* the commit, or NULL if none was found */
    char *subject; /* the first line of its message */
    char *env;     /* the environment in which it was measured */
    bool from_ci;  /* Its results are from NOTES_CI_LINES. */
    struct stored_results stored;

    /* These are filled in by the baseline_set that holds it. */
    struct strvec tests;  /* the benchmarks that are assigned to it */
    size_t distance;      /* how many commits HEAD has that it lacks */
    struct blocks blocks; /* the Metric blocks in the messages of those commits */
};

struct baseline_search {
    struct note_scope scope;
    const char *ci_env;  /* the environment of CI's to use, or NULL to choose one */
    const char *start;   /* the commit whose ancestors are searched */
    bool includes_start; /* That commit may itself be the baseline. */
    /* A baseline must have one of these tests. Their names are encoded as in labels. */
    const struct interner *tests;
    const struct strvec *skipped; /* commits whose local results are to be ignored; or NULL */
};

/*
 * Finds the nearest measured ancestor, and loads its results. The ancestors of a measured commit
 * are not considered. Of the measured commits that remain, the one that the fewest parent links
 * lead to is nearest. CI's notes are searched only if no ancestor has local results. Finding none
 * is no error.
 */
MUST_USE struct error *baseline_find(struct baseline *baseline, const struct repository *repository,
                                     const struct baseline_search *search);
/* Loads the results of a BASELINE whose id, env and from_ci are set. */
MUST_USE struct error *baseline_load(struct baseline *baseline, const struct repository *repository,
                                     const char *way);
void baseline_deinit(struct baseline *baseline);
