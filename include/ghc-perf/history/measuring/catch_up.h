/*
 * Chooses which commits of a list need measuring, and measures them.
 *
 * A commit is unmeasured if its notes hold nothing for the measurer's environment and way. It is
 * incomplete if it lacks whole figures of some benchmark, as the present suite defines it. So a
 * broken commit is incomplete, and so is one that was measured before a benchmark changed.
 */
#pragma once

#include "ghc-perf/history/measuring/measurer.h"
#include "ghc-perf/suite/selection.h"

/* All zeroes measures the unmeasured commits, one at a time. */
struct catch_up_plan {
    bool retry;         /* Also measures the incomplete commits. */
    bool again;         /* Measures every commit, and adds to its results. */
    bool interleave;    /* Builds all the chosen commits first, and then alternates between them. */
    struct shard shard; /* The parts take the commits of the list in turn, measured or not. */
};

struct chosen_commits {
    const struct commit **items;
    size_t count, capacity;
};

/*
 * Adds the commits that the plan asks for to CHOSEN. Unless they are to be interleaved, they go
 * from coarse to fine: the two ends, then the middle, then the quarters, so that a trend shows
 * early.
 */
MUST_USE struct error *catch_up_choose(const struct measurer *measurer,
                                       const struct commits *commits,
                                       const struct catch_up_plan *plan,
                                       struct chosen_commits *chosen);
void chosen_commits_deinit(struct chosen_commits *chosen);

/* Adds to *FAILURES as measurer_run does. */
MUST_USE struct error *catch_up(const struct measurer *measurer, const struct commits *commits,
                                const struct catch_up_plan *plan, unsigned *failures);
/* Quietly measures the unmeasured and the incomplete commits, but not those known to be broken. */
MUST_USE struct error *ensure_measured(const struct measurer *measurer,
                                       const struct commits *commits);
