/*
 * A timeline is what the perf notes say about a list of commits: a history series for each test,
 * way, environment and metric. `history show`, `history bisect` and the dashboard are built on it.
 * history_series.h defines readings, levels and change points.
 */
#pragma once

#include "ghc-perf/base/strvec.h"
#include "ghc-perf/history/timeline/history_series.h"

/* Chooses the history series to load. All zeroes takes every headline metric of the local notes. */
struct history_series_filter {
    const char *env, *way; /* NULL takes any. */
    const char *test_name; /* A regular expression, or NULL. */
    struct strvec metrics; /* Globs. If there are any, they replace the headline metrics. */
    bool all;              /* Takes the metrics that are not headlines too. */
    bool ci;               /* Reads NOTES_CI_LINES, and not the local notes. */
};

struct timeline {
    const struct commits *commits;       /* Borrowed. */
    ARRAY(struct history_series) series; /* Sorted by test, metric, way and environment. */
    size_t bad_lines;                    /* Lines of the notes that could not be read. */
    size_t measured;                     /* The number of commits that have a reading. */
    struct interner broken;              /* The IDs of the commits that could not be measured. */
    struct strvec breakages;             /* The reason for each of those, in the same order. */
    bool several_envs, several_ways;
};

/* Returns the notes ref that FILTER reads. */
const char *history_series_filter_ref(const struct history_series_filter *filter);

/* Reads the notes of COMMITS, and finds the noise and the change points of each history series. */
MUST_USE struct error *timeline_load(struct timeline *timeline, const struct repository *repository,
                                     const struct commits *commits,
                                     const struct history_series_filter *filter);
void timeline_deinit(struct timeline *timeline);

/*
 * The first readings of a range have nothing in the range to be compared with. This finds their
 * nearest measured ancestors before it, and fills in their changes.
 */
MUST_USE struct error *timeline_look_back(struct timeline *timeline,
                                          const struct repository *repository,
                                          const struct history_series_filter *filter);
/* Finds out which of the commits without readings are recorded as broken. */
MUST_USE struct error *timeline_find_broken(struct timeline *timeline,
                                            const struct repository *repository,
                                            const struct history_series_filter *filter);
/* Returns why the commit is broken, or NULL. */
const char *timeline_breakage(const struct timeline *timeline, const struct commit *commit);

/* A change point, with the history series that it belongs to. */
struct timeline_point {
    const struct history_series *series;
    const struct change_point *point;
};

/* Returns every change point, in the order of the commits, for the caller to free. */
struct timeline_point *timeline_points(const struct timeline *timeline, size_t *count);

/*
 * Returns "TEST METRIC", for the caller to free. The way and the environment follow in brackets if
 * the timeline has several.
 */
char *history_series_title(const struct timeline *timeline, const struct history_series *series);
