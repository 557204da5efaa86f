/*
 * The verdict on one metric of one benchmark, from its values on two sides. Two changes are
 * tested: that of a typical run, in which extreme runs count less, and that of the plain means.
 * docs/compare.md gives the method. Figures are NaN where they are undefined.
 */
#pragma once

#include "ghc-perf/analysis/pool.h"
#include "ghc-perf/results/metric.h"
#include "ghc-perf/stats/difference.h"

enum verdict {
    VERDICT_UNCHANGED,
    VERDICT_INCONCLUSIVE,
    VERDICT_IMPROVED,
    VERDICT_REGRESSED,
    VERDICT_CHANGED, /* For a metric that has no good direction. */
    VERDICT_ADDED,
    VERDICT_REMOVED,
    VERDICT_MIXED, /* Only a whole comparison has this one. */
    VERDICTS,
};

const char *verdict_name(enum verdict verdict);
/* Says whether a significant rise or fall of the metric is a regression, an improvement or merely a
 * change. */
enum verdict metric_verdict(const struct metric_info *info, bool rise);

/*
 * The chance of a false alarm that all rows of a comparison share. It is under 5% because two
 * things add a few false alarms: trimming a small number of pairs, and stopping when the interval
 * looks narrow.
 */
#define FALSE_ALARMS 0.04

/* With fewer runs than this on a side, the spread that another tool gives with each one is used. */
enum { RUNS_TO_SHOW_NOISE = 3 };

struct judgement {
    double base, new;         /* The mean of each side. */
    double change, low, high; /* The change of a typical run, and its 95% interval, as fractions. */
    double threshold;
    double jitter; /* The means may differ by this much, in their unit, when nothing has changed. */
    struct difference difference;
    /* The change of the means, in which a few slow runs count in full, and its interval. */
    double mean_change, mean_low, mean_high;
    struct difference of_means;
    size_t base_runs, new_runs;
    /* Those of the side that has fewer. The samples of one process count as one. */
    size_t fewer_observations;
    bool of_summaries; /* The intervals rest on spreads that another tool gave with its means. */
    bool by_means;     /* The verdict rests on the means, and not on the typical run. */
    bool rise;         /* The change that the verdict rests on is a rise. */
    bool disjoint;     /* Every value of one side is clearly above all of the other. */
    bool decidable;    /* There is an interval, or the metric needs none. */
    bool real;         /* The difference is more than noise, whatever its size. */
    enum verdict verdict;
    double runs_needed; /* On each side, to settle an inconclusive verdict. */
};

/* RESOLUTION is the step to which the values were rounded, or 0. */
void judgement_init(struct judgement *judgement, struct values base, struct values new, bool paired,
                    double resolution);
/* Like judgement_init, for a metric that both pools have. Runs of one round are paired. */
void judgement_of_pools(struct judgement *judgement, const struct pool *base,
                        const struct pool *new, const char *metric);
/* Sets the verdict. ALPHA is this row's part of FALSE_ALARMS. */
void judgement_decide(struct judgement *judgement, const struct metric_info *info, double threshold,
                      double alpha);

/* Whether the means are too close for the tool that measured them to tell apart. */
bool judgement_is_within_jitter(const struct judgement *judgement);
/* Whether the means differ by more than noise. */
bool judgement_means_differ(const struct judgement *judgement, double alpha);
/* Whether the two changes are so far apart that a reader must be given both. */
bool judgement_changes_disagree(const struct judgement *judgement);
/* Whether the pools' batches were measured together, round by round. */
bool pools_are_paired(const struct pool *base, const struct pool *new);
