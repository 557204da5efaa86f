/* What the findings about a large heap have in common. */
#pragma once

#include "analysis/explain/advice.h"

/* So large a heap is a problem by itself, whatever its share of the time. */
#define LARGE_HEAP 5e7

/* Returns how many more live bytes the slow side has than the fast one, or all of them if alone. */
double extra_live_bytes(const struct finding_draft *draft);
/* Returns how many more bytes it has of a CLASS of its heap profile. */
double extra_bytes_of(const struct finding_draft *draft, const struct heap_class *class);
/* Adds a sentence on how much the sides have alive. */
void draft_add_live_bytes(struct finding_draft *draft);
/* Adds "96 MB of it is CLASS, held by ...". */
void draft_add_class(struct finding_draft *draft, const struct heap_class *class);
/* The same for the class with the most extra bytes. It adds nothing without a heap profile. */
void draft_add_largest_class(struct finding_draft *draft);
/*
 * Claims the heap for the finding, and takes the FRACTION of the collector's time that goes with
 * it. IS_PROVEN says that a heap profile shows the cause. Returns the seconds that it took.
 */
double draft_explain_heap(struct finding_draft *draft, double fraction, bool is_proven);
/* Whether the slow side's report shows much live data that the collector never copies. */
bool keeps_uncopied_data(const struct finding_draft *draft);

/* What to advise where only the runtime's figures are known. */
#define HEAP_WOULD_TELL                                                                            \
    "A heap profile tells them apart. Given the Haskell program itself, the command heap takes "   \
    "one."
/*
 * Returns the bytes of objects of that KIND which filled the heap before its peak, if they were at
 * least that share of the peak. Otherwise it returns 0.
 */
double bytes_before_peak(const struct finding_draft *draft, enum heap_kind kind,
                         double least_share);
/*
 * Returns the largest class of thunks if thunks fill the heap, or else NULL. Any lazy program has
 * many kinds of thunks, and a few that hold much, so only the bytes of the large classes count.
 */
const struct heap_class *leaking_thunks(const struct finding_draft *draft);
/*
 * Whether both sides ran one program alike, but only one under the non-moving collector. They then
 * have the same data, which the two collectors merely count and place differently.
 */
bool differ_in_collector_only(const struct finding_draft *draft);
