/*
 * Writing the rows that give samples their structure: the markers that open a batch or a round,
 * and the context of a batch. batch.h reads them back.
 */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/results/results.h"

/* Opens a batch of BENCHMARK. If ID is NULL, the batch gets a new one. */
void results_open_batch(struct results *results, const char *benchmark, const char *id);
void results_open_round(struct results *results, const char *benchmark, unsigned round);
/* The label of the rows that open a round, for a caller that writes many. */
uint32_t results_round_label(struct results *results, const char *benchmark);

/* Adds a context row to the open batch of BENCHMARK. If VALUE is NULL, nothing is added. */
void results_add_context(struct results *results, const char *benchmark, enum context_key key,
                         const char *value);
/* The same for a key that has no fixed name: a parameter, or a declaration about a metric. */
void results_add_named_context(struct results *results, const char *benchmark, const char *name,
                               const char *value);
/* The label of a context row, without adding one. */
uint32_t results_context_label(struct results *results, const char *benchmark, enum context_key key,
                               const char *value);

/* Refuses results that a later release wrote in a newer format. */
MUST_USE struct error *results_check_format(const struct results *results);

/*
 * Copies FROM's samples to the end of INTO. Samples without a batch marker could join a batch that
 * INTO already has, so they are given a marker, and SOURCE as their source file.
 */
void results_append(struct results *into, const struct results *from, const char *source);
/* The same, but FROM is emptied, which can spare the copy. */
void results_merge(struct results *into, struct results *from, const char *source);
