/*
 * Detects tables whose rows have been sorted. A figure belongs to the batch and the round whose
 * marker rows come before it, so sorting silently moves figures to other runs.
 *
 * There is one rule: a row must not contradict the round that its place gives it. It does so if it
 * states another run, which only CSV can. It also does so if it repeats a label after a round that
 * was left empty, because sorting brings the markers together.
 */
#pragma once

#include "ghc-perf/results/encodings/encoding.h"

/* What the rows so far have shown. All zeroes is the state before the first. */
struct row_order {
    ARRAY(struct benchmark_order) benchmarks;
    ARRAY(struct label_order) labels;
    uint32_t rounds; /* The number of meta//run rows so far, of all benchmarks. */
};

void row_order_deinit(struct row_order *order);
/*
 * Checks the next ROW, which is an index among the samples of RESULTS. STATED_RUN is the number in
 * its run column, or NULL. If the row is only suspect, and may be read, *WARNING gets a static
 * text.
 */
MUST_USE struct error *row_order_check(struct row_order *order, const struct results *results,
                                       size_t row, const uint64_t *stated_run,
                                       const char **warning);
/* Checks all the rows of a file that is not a table, and only warns of the first that is amiss. */
void row_order_warn_if_sorted(const struct source_file *source, const struct results *results);
