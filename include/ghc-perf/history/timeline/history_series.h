/*
 * A history series is one metric of one test, in one way and environment, over a list of commits.
 *
 * A reading sums up its samples at one commit. The main line is the chain of first parents from the
 * last commit. Along it the readings fall into levels, which are stretches that differ only by
 * noise, and a change point is where a new level begins. Commits are given by their index in the
 * list.
 */
#pragma once

#include "ghc-perf/analysis/compare/judge.h"
#include "ghc-perf/git/commits.h"
#include "ghc-perf/results/metric.h"

struct reading {
    uint32_t commit, samples;
    double mean;
    float margin; /* Half the width of the 95% interval; NaN for one sample. */
    /* As a fraction, from the nearest first-parent ancestor with a reading; NaN if none has one. */
    float change;
};

struct change_point {
    uint32_t commit;      /* The first commit of the new level. */
    uint32_t last_before; /* The last of the old level; NO_COMMIT if it lies before the list. */
    double before, after; /* The means of the two levels. */
    /* If LAST_BEFORE lies before the list, the unmeasured commits between it and the list. */
    size_t gap_before_list;
    bool open; /* No later level has gone even halfway back. */
    /*
     * The part of the step that is still there at the end, as a fraction. It leaves out what later
     * steps undid, and what only undid an earlier regression: 100, 130, 90 ends with -0.1.
     */
    double lasting;
    bool recovery; /* It is an improvement that did no more than undo earlier regressions. */
};

/* The last reading on the main line before a range of commits. */
struct earlier_reading {
    char *commit; /* Its commit's ID, or NULL if there is no such reading. */
    struct reading reading;
    size_t gap; /* The number of commits between that one and the range. */
};

struct history_series {
    char *env, *test, *way;
    char *metric; /* As the notes name it, without a suffix for the unit. */
    char *label;  /* As results files name it. */
    enum stage stage;
    struct metric_info info;
    ARRAY(struct reading) readings; /* In the order of the commits. There is at least one. */
    struct earlier_reading earlier;
    double noise;     /* From commit to commit, as a fraction; NaN if there are too few. */
    double threshold; /* The least change from one commit to the next that counts. */
    ARRAY(struct change_point) points;
};

void history_series_deinit(struct history_series *series);
struct reading *history_series_last(const struct history_series *series);
/* Returns the metric's name for people, for the caller to free. */
char *history_series_metric_title(const struct history_series *series);
/* Says whether a CHANGE that counts is a regression, an improvement or merely a change. */
enum verdict history_series_verdict(const struct history_series *series, double change);

/* Whether the reading's change is past the threshold of its history series. */
bool reading_has_changed(const struct history_series *series, const struct reading *reading);
/* Counts the commits just before POINT that have no reading, and so may be its real cause. */
size_t change_point_gap(const struct change_point *point, const struct commits *commits);
