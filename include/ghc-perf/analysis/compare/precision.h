/* Decides when `ab` and `explain` have measured enough, if -r does not fix the rounds. */
#pragma once

#include "ghc-perf/analysis/side.h"
#include "ghc-perf/base/option.h"

/* A field that is 0 has its default. */
struct precision_goal {
    double precision; /* How well the change in wall time must be known, as a fraction. */
    double max_time;  /* The seconds of measuring after which no further round is begun. */
};

/* They fill a struct precision_goal. */
extern const struct option_spec precision_options[];

/* Returns what is left of the goal's time after SECONDS of measuring. It may be negative. */
double precision_seconds_left(const struct precision_goal *goal, double seconds);
/*
 * Whether to stop after ROUNDS rounds, which took SECONDS. The first of the SIDES is the one with
 * which the others are compared. This may call side_arrange on them.
 */
bool precision_is_enough(const struct precision_goal *goal, struct side *const *sides, size_t count,
                         unsigned rounds, double seconds);
