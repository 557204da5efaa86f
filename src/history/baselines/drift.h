/*
 * Drift is how far a noisy figure moves between batches that were measured at different times, even
 * though the code is the same. The runs within one batch cannot show it, but the history can.
 */
#pragma once

#include "ghc-perf/base/interner.h"
#include "ghc-perf/git/repository.h"
#include "ghc-perf/history/notes/scope.h"

/* All zeroes has learnt nothing. */
struct drifts {
    struct interner figures;  /* each is a benchmark and a metric */
    ARRAY(double) thresholds; /* for each of those, the least change that is more than drift */
};

/* Learns from the commit ID and the line of first parents before it. */
MUST_USE struct error *drifts_learn(struct drifts *drifts, const struct repository *repository,
                                    const char *id, struct note_scope scope);
void drifts_deinit(struct drifts *drifts);
/* A figure's threshold, as a fraction. This is for compare_plan.drift; DATA is a struct drifts. */
double drift_of(const void *data, const char *benchmark, const char *metric);
