/* How two series of values differ. docs/compare.md gives the methods, and the reasons for them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Below this many pairs, pairing and trimming cost more degrees of freedom than they gain. */
enum { FEWEST_PAIRS = 10 };

struct values {
    const double *items;
    size_t count;
};

struct difference {
    bool logarithmic; /* the figures below are of logarithms, as all values are positive */
    bool paired;
    size_t count;    /* pairs, or values on the smaller side */
    double estimate; /* new minus base */
    /* NaN where a side has one value. */
    double error, freedom;
    double margin; /* half the width of the 95% interval */
    double chance; /* of so large an estimate if nothing differs */
};

/* That of a typical run. With PAIRED, values at one index belong together. No side may be empty. */
struct difference stats_difference(struct values base, struct values new, bool paired);
/* That of the plain means, in which a few slow runs count in full. */
struct difference stats_difference_of_means(struct values base, struct values new, bool paired);

/* Whether, after this many rounds, it is time to look at the interval again. */
bool stats_is_checkpoint(size_t rounds);
/* Whether the 95% interval reaches no further than PRECISION, a fraction, on either side. */
bool stats_is_precise(const struct difference *difference, double precision);
