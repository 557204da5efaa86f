/* Finding the commit that moved a metric. */
#pragma once

#include "ghc-perf/history/measuring/measurer.h"
#include "ghc-perf/history/timeline/timeline.h"

struct bisection {
    char *test, *label; /* the series that was followed; NULL if none differs between the ends */
    struct metric_info info;
    double good, bad;        /* its means at the ends */
    struct commits suspects; /* the culprit, after any broken commits that it may be instead */
    unsigned steps, doubts;  /* a doubt is a commit that lay about midway between the ends */
    unsigned untried; /* noisy series that were not measured again, after others proved alike */
};

/* Of the series that FILTER takes, follows the one that moved most clearly. BISECTION must be
 * deinitialised even if this fails. */
MUST_USE struct error *bisect(struct bisection *bisection, const struct measurer *measurer,
                              const char *good, const char *bad,
                              const struct series_filter *filter);
void bisection_deinit(struct bisection *bisection);
