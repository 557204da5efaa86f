/* How far each figure moves by itself between separate batches, as its history shows. */
#pragma once

#include "ghc-perf/git/repository.h"
#include "ghc-perf/history/notes/lines.h"

/* All zeroes has learnt nothing. */
struct drifts {
    struct interner series;
    ARRAY(double) thresholds;
};

/* Learns from the commit ID and its ancestors. */
MUST_USE struct error *drifts_learn(struct drifts *drifts, const struct repository *repository,
                                    const char *id, struct note_scope scope);
void drifts_deinit(struct drifts *drifts);
/* The threshold, as a fraction; for compare_plan.drift. */
double drift_of(const void *learnt, const char *benchmark, const char *metric);
