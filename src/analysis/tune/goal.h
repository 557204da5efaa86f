/* The metric that `tune rts` is to improve, and the figures of a variant's runs. */
#pragma once

#include "ghc-perf/analysis/tune/experiment.h"
#include "ghc-perf/analysis/tune/runtime.h"

/* A smaller gain is not worth a flag. */
#define LEAST_GAIN 0.02

enum goal_kind { GOAL_TIME, GOAL_MEMORY, GOAL_PAUSES, GOAL_OTHER };

struct goal {
    char *metric;
    enum goal_kind kind;
    double sign;     /* It is 1 if lower is better, and -1 if higher is. */
    double rounding; /* The step to which the runtime rounds the metric, or 0. */
};

/* Whether the metric that the user calls NAME needs --gc-trace. NAME may be NULL. */
bool goal_needs_trace(const char *name);
/* Finds that metric among those of BASE, which has been run. */
MUST_USE struct error *goal_init(struct goal *goal, const char *name, const struct variant *base);
void goal_deinit(struct goal *goal);
/* Whether the figure comes from the runtime's report, wholly or in part. */
bool goal_needs_report(const struct goal *goal);
/*
 * The runtime's figures leave out much of what the non-moving collector does and holds. Of its
 * pauses to synchronise only the longest is known, which gives no median or percentile.
 */
bool goal_can_judge_nonmoving(const struct goal *goal, bool is_concurrent);
