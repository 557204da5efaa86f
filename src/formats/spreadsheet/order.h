/*
 * Detects tables whose rows have been sorted. A figure belongs to the batch and the round whose
 * marker rows come before it, so sorting silently moves figures to other runs.
 *
 * TSV and CSV are held to one rule: a row must not contradict the round that its place gives it. It
 * does so if it states another run, which only CSV can, or if it repeats a figure that a run has
 * only one of. The points of a series repeat by nature, and so may a label that we do not know.
 */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/results/results.h"

/* What the rows so far have shown. All zeroes is the state before the first. */
struct row_order {
    ARRAY(struct benchmark_order) benchmarks;
    ARRAY(struct label_order) labels;
    uint32_t rounds; /* The number of meta//run rows so far, of all benchmarks. */
};

void row_order_deinit(struct row_order *order);
/*
 * Checks the row that was last added to RESULTS. STATED_RUN is the number in its run column, or
 * NULL. If the row is only suspect, and may be read, *WARNING gets a static text.
 */
MUST_USE struct error *row_order_check(struct row_order *order, const struct results *results,
                                       const uint64_t *stated_run, const char **warning);
