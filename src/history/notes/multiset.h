/* A multiset of texts, which counts how often each occurs. A count may be negative. */
#pragma once

#include "ghc-perf/base/tally.h"

/* All zeroes is the empty multiset. */
struct multiset {
    struct tally counts; /* Its weights are whole numbers. */
};

void multiset_deinit(struct multiset *set);
#define AUTO_MULTISET(name) AUTO(multiset_deinit) struct multiset name = {0}

void multiset_add(struct multiset *set, struct span text, long count);
/* Adds COUNT for each line of TEXT that is not empty. */
void multiset_add_lines(struct multiset *set, struct span text, long count);
long multiset_count(const struct multiset *set, struct span text);
/* Removes one occurrence of TEXT. Returns false, and does nothing, unless its count is positive. */
bool multiset_take(struct multiset *set, struct span text);

/* Gives the merged count of a text from its counts on the two sides and in their base. */
typedef long count_merger(long left, long right, long base);
/* Adds to MERGED each text of the other three, with the count that MERGE_COUNTS gives it. */
void multiset_merge(struct multiset *merged, const struct multiset *left,
                    const struct multiset *right, const struct multiset *base,
                    count_merger *merge_counts);
