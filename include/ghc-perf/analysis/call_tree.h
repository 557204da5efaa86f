/*
 * Views of a profile's stacks: totals by function, and trees of callees or of callers. A
 * function's self weight is that of the stacks whose leaf it is. Its total weight is that of all
 * the stacks that hold it.
 */
#pragma once

#include "ghc-perf/results/profile/profile.h"

struct profile_totals {
    double all;
    double truncated;       /* The weight of the stacks that were too deep to be taken whole. */
    double haskell_callers; /* The weight of those whose Haskell callers are missing. */
    double activities[ACTIVITIES];
    /* By the text of the frame. A recursive function counts only once in each stack. */
    struct tally self, total;
};

void profile_totals_init(struct profile_totals *totals, const struct profile *profile);
void profile_totals_deinit(struct profile_totals *totals);
/* The number of samples, or a lower one if they are known to differ much in weight. */
double profile_effective_samples(const struct profile *profile);
/* Half the width of the 95% interval of a SHARE of the profile, from that number. */
double profile_share_error(const struct profile *profile, double share);
/*
 * Whether the profile's weight is far from TOTAL, and by more than chance. A TOTAL of 0 is unknown,
 * and the weight that was counted while sampling takes its place.
 */
bool profile_misses_total(const struct profile *profile, double total);

/*
 * Finds the frame that a user means by NAME. It is the one with that text, or else the heaviest
 * that has that name or whose origin has, or else the heaviest whose text holds NAME. If there is
 * none, the result is NOT_INTERNED.
 */
uint32_t profile_find_frame(const struct profile *profile, const struct profile_totals *totals,
                            const char *name);

struct call_node {
    uint32_t frame;
    uint32_t depth; /* A root has depth 0. */
    double weight;
};

/* The nodes are in the order of a listing: each is followed by its children, heaviest first. */
struct call_tree {
    struct call_node *items;
    size_t count, capacity;
};

/* Both leave out the nodes that are lighter than LEAST. */
void call_tree_of_callees(struct call_tree *tree, const struct profile *profile, double least);
/* The root is FRAME, and the children of each node are its callers. */
void call_tree_of_callers(struct call_tree *tree, const struct profile *profile, uint32_t frame,
                          double least);
void call_tree_deinit(struct call_tree *tree);
