/* The rows of a comparison, grouped by metric. A figure of modules has one group for them all. */
#pragma once

#include "ghc-perf/analysis/compare/compare.h"

struct metric_group {
    char *metric; /* For a figure of modules, it has * in the place of the module. */
    enum stage stage;
    /* Regressions come first, then other changes, then the rest. In each, the largest is first. */
    ARRAY(const struct compare_row *) rows;
    size_t counts[VERDICTS];
    double least, greatest;            /* Of the rows' changes. They are NaN if no row has one. */
    const struct geometric_mean *mean; /* It is NULL if the comparison has none for the group. */
};

/* Running comes before compiling, and headlines before other metrics. */
struct metric_groups {
    struct metric_group *items;
    size_t count, capacity;
};

/* Groups the rows of one new SIDE. The groups borrow from the comparison. */
void metric_groups_init(struct metric_groups *groups, const struct comparison *comparison,
                        const struct side *side);
void metric_groups_deinit(struct metric_groups *groups);
/* How many of the group's rows have changed beyond doubt. They are its first ones. */
size_t metric_group_changes(const struct metric_group *group);
