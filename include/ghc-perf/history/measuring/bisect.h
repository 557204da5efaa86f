/*
 * Finds the commit that moved a metric.
 *
 * The ends are an older, "good" commit and a newer, "bad" one, whichever way the metric moved. Each
 * step measures a commit between them, and decides which end it is like. A steady metric is read
 * from stored results. A noisy one is measured afresh, interleaved with both ends.
 */
#pragma once

#include "ghc-perf/history/measuring/measurer.h"
#include "ghc-perf/history/timeline/timeline.h"

struct bisection {
    /* The history series that was followed. TEST is NULL if none differs between the ends. */
    char *test, *label;
    struct metric_info info;
    double good, bad; /* Its levels at the two ends. */
    /* The first commit that is like the bad end, after any broken ones that may be the cause. */
    struct commits suspects;
    unsigned steps;
    unsigned undecided; /* The commits that lay about midway between the ends. */
    unsigned untried; /* The noisy history series that were left untried when the search gave up. */
};

/* Of the history series that FILTER takes, follows the one that moved most clearly. */
MUST_USE struct error *bisect(struct bisection *bisection, const struct measurer *measurer,
                              const char *good, const char *bad,
                              const struct history_series_filter *filter);
void bisection_deinit(struct bisection *bisection);
