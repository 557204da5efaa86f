/*
 * Chooses which commits of a list need measuring, and measures them.
 *
 * A commit is unmeasured if its notes hold nothing for the measurer's environment and way. It is
 * incomplete if it lacks whole figures of some benchmark, as the present suite defines it. So a
 * broken commit is incomplete, and so is one that was measured before a benchmark changed.
 */
#pragma once

#include "ghc-perf/history/measuring/measurer.h"

/* All zeroes measures the unmeasured commits, one at a time. */
struct catch_up_plan {
    bool retry;      /* Also measures the incomplete commits. */
    bool again;      /* Measures every commit, and adds to its results. */
    bool interleave; /* Builds all the chosen commits first, and then alternates between them. */
};

/* Adds to *FAILURES as measurer_run does. */
MUST_USE struct error *catch_up(const struct measurer *measurer, const struct commits *commits,
                                const struct catch_up_plan *plan, unsigned *failures);
/* Quietly measures the unmeasured and the incomplete commits, but not those known to be broken. */
MUST_USE struct error *ensure_measured(const struct measurer *measurer,
                                       const struct commits *commits);
