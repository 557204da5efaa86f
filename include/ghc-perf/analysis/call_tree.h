/* Views of a profile's stacks: totals, and trees of callees or of callers. */
#pragma once

#include "ghc-perf/results/profile/profile.h"

struct profile_totals {
    double all, truncated;
    double activities[ACTIVITIES];
    struct tally self, total; /* by function; a recursive one counts once in a stack */
};

void profile_totals_init(struct profile_totals *totals, const struct profile *profile);
void profile_totals_deinit(struct profile_totals *totals);
/* Half the width of the 95% interval of a SHARE of the profile, from its number of samples. */
double profile_share_error(const struct profile *profile, double share);

struct call_node {
    uint32_t frame;
    uint32_t depth; /* from 0 */
    double weight;
};

/* The nodes in the order of a listing: each followed by its children, heaviest first. */
struct call_tree {
    struct call_node *items;
    size_t count, capacity;
};

/* Nodes lighter than LEAST are left out. */
void call_tree_of_callees(struct call_tree *tree, const struct profile *profile, double least);
/* The root is FRAME, and its children are its callers. */
void call_tree_of_callers(struct call_tree *tree, const struct profile *profile, uint32_t frame,
                          double least);
void call_tree_deinit(struct call_tree *tree);
