/*
 * Estimates how two lists of values differ, with an interval and a p-value. docs/compare.md gives
 * the methods, and the reasons for them.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Below this many pairs, pairing and trimming cost more degrees of freedom than they gain. */
enum { FEWEST_PAIRS = 10 };

struct values {
    const double *items;
    size_t count;
    /* Values that are means themselves may have standard errors. Only unpaired tests use them. */
    const double *errors; /* One for each value, or NULL. */
    double freedom;       /* The degrees of freedom of those errors, in all. */
};

struct difference {
    bool logarithmic; /* All values are positive, so the figures below are of logarithms. */
    bool paired;
    size_t count;    /* The number of pairs, or of values on the smaller side. */
    double estimate; /* New minus base. */
    /* The rest are NaN if a side has only one value, and that has no error. */
    double error;   /* The standard error of the estimate. */
    double freedom; /* Its degrees of freedom. */
    double margin;  /* half the width of the 95% interval */
    double chance;  /* The p-value: the chance of so large an estimate if nothing differs. */
};

/* The difference in a typical run. With PAIRED, the values at one index belong together. Neither
 * side may be empty. */
struct difference stats_difference(struct values base, struct values new, bool paired);
/* The difference of the plain means, in which a few slow runs count in full. */
struct difference stats_difference_of_means(struct values base, struct values new, bool paired);

/* Whether, after this many rounds, it is time to look at the interval again. */
bool stats_is_checkpoint(size_t rounds);
/* Whether the 95% interval reaches no further than PRECISION, a fraction, on either side. */
bool stats_is_precise(const struct difference *difference, double precision);
