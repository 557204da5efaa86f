/* The perf notes of a list of commits, as a series for each test, way, environment and metric. */
#pragma once

#include "ghc-perf/analysis/compare/judge.h"
#include "ghc-perf/base/option.h"
#include "ghc-perf/base/strvec.h"
#include "ghc-perf/git/commits.h"
#include "ghc-perf/history/notes/lines.h"

/* All zeroes takes everything that is a headline. */
struct series_filter {
    const char *env, *way;
    const char *test_name; /* a regular expression */
    struct strvec metrics; /* globs */
    bool all;              /* metrics that are no headline too */
    bool ci;
};

struct reading {
    uint32_t commit, samples;
    double mean;
    float margin; /* half the width of the 95% interval; NaN for one sample */
    float change; /* from the nearest ancestor, by first parents, with a reading; NaN if none has */
};

struct change_point {
    uint32_t commit, last_before; /* the first commit of the new level, and the last of the old */
    double before, after;
    size_t gap_before_list; /* where LAST_BEFORE is NO_COMMIT: the unmeasured commits outside the
                               list */
    bool open;              /* the series has not come back since */
};

/* A series' last reading before a range of commits, on its main line. */
struct earlier_reading {
    char *commit; /* NULL if there is none */
    struct reading reading;
    size_t gap; /* the commits between that one and the range */
};

struct history_series {
    char *env, *test, *way;
    char *metric; /* as the notes name it, without a suffix for the unit */
    char *label;
    enum stage stage;
    struct metric_info info;
    ARRAY(struct reading) readings; /* in the order of the commits */
    struct earlier_reading earlier;
    double noise;     /* from commit to commit, as a fraction; NaN if there are too few */
    double threshold; /* the least change from one commit to the next that counts */
    ARRAY(struct change_point) points;
};

struct timeline {
    const struct commits *commits;
    ARRAY(struct history_series) series;
    size_t bad_lines, measured;
    struct interner broken;  /* the commits that could not be measured */
    struct strvec breakages; /* and why */
    bool several_envs, several_ways;
};

/* TIMELINE must be deinitialised even if this fails. */
MUST_USE struct error *timeline_load(struct timeline *timeline, const struct repository *repository,
                                     const struct commits *commits,
                                     const struct series_filter *filter);
void timeline_deinit(struct timeline *timeline);
/* For a range: gives its first readings their changes from their nearest measured ancestors. */
MUST_USE struct error *timeline_look_back(struct timeline *timeline,
                                          const struct repository *repository,
                                          const struct series_filter *filter);
/* Finds out which of the commits without readings are recorded as broken. */
MUST_USE struct error *timeline_find_broken(struct timeline *timeline,
                                            const struct repository *repository,
                                            const struct series_filter *filter);
/* Why the commit is broken, or NULL. */
const char *timeline_breakage(const struct timeline *timeline, const struct commit *commit);

/* How many commits just before the point lack its series, and so may be its cause. */
size_t change_point_gap(const struct change_point *point, const struct commits *commits);

struct placed_point {
    const struct history_series *series;
    const struct change_point *point;
};

/* Every change point, in the order of the commits, for the caller to free. */
struct placed_point *timeline_points(const struct timeline *timeline, size_t *count);

/* Fills in the changes, noise, threshold and change points. */
void series_analyse(struct history_series *series, const struct commits *commits);
/* The last three again, for once it has an earlier reading. */
void series_find_levels(struct history_series *series, const struct commits *commits);
float change_between(double before, double after);
/* What a CHANGE that counts means for this series: regressed, improved or changed. */
enum verdict series_verdict(const struct history_series *series, double change);
bool reading_has_changed(const struct history_series *series, const struct reading *reading);
/* The metric for people, for the caller to free. */
char *series_metric_title(const struct history_series *series);
/* "TEST METRIC", with the way and environment if the timeline has several; for the caller to free.
 */
char *series_title(const struct timeline *timeline, const struct history_series *series);
