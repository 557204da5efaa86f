/* The verdict on one metric. Figures are NaN where they are undefined. */
#pragma once

#include "ghc-perf/analysis/pool.h"
#include "ghc-perf/results/metric.h"
#include "ghc-perf/stats/difference.h"

enum verdict {
    VERDICT_UNCHANGED,
    VERDICT_INCONCLUSIVE,
    VERDICT_IMPROVED,
    VERDICT_REGRESSED,
    VERDICT_CHANGED, /* for a metric that has no good direction */
    VERDICT_ADDED,
    VERDICT_REMOVED,
    VERDICT_MIXED, /* of a whole comparison only */
    VERDICTS,
};

const char *verdict_name(enum verdict verdict);
/* Regressed, improved or changed, for a real rise or fall. */
enum verdict metric_verdict(const struct metric_info *info, bool rise);

/*
 * The chance of a false alarm that all rows of a comparison share. It is under 5% because trimming
 * few pairs, and stopping when the interval looks narrow, each favour flukes a little.
 */
#define FALSE_ALARMS 0.04

struct judgement {
    double base, new;         /* means */
    double change, low, high; /* of a typical run, as fractions; with its 95% interval */
    double threshold;
    struct difference difference;
    double mean_change, mean_low, mean_high; /* the same of the means, which a slow tail moves */
    struct difference of_means;
    size_t base_runs, new_runs;
    bool by_means;  /* the verdict rests on the means, and not on the typical run */
    bool rise;      /* the direction of the change that it rests on */
    bool disjoint;  /* every value of one side is clearly above all of the other */
    bool decidable; /* there is an interval, or none is needed */
    bool real;      /* the difference is more than noise, whatever its size */
    enum verdict verdict;
    double runs_needed; /* on each side, for an inconclusive verdict */
};

/* RESOLUTION is the step to which the values were rounded, or 0. */
void judgement_init(struct judgement *judgement, struct values base, struct values new, bool paired,
                    double resolution);
/* The same for a metric that both pools have. Rounds of the same batches are paired. */
void judgement_of_pools(struct judgement *judgement, const struct pool *base,
                        const struct pool *new, const char *metric);
/* ALPHA is this row's part of the false alarms. */
void judgement_decide(struct judgement *judgement, const struct metric_info *info, double threshold,
                      double alpha);

/* Whether the means differ by more than noise. */
bool judgement_means_differ(const struct judgement *judgement, double alpha);
/* Whether the two changes are so far apart that a reader must be given both. */
bool judgement_changes_disagree(const struct judgement *judgement);
/* Whether the pools' batches were measured together, round by round. */
bool pools_are_paired(const struct pool *base, const struct pool *new);
