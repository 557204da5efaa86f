/*
 * What a suite declares about a metric: its unit, direction, steadiness or tolerance. Declarations
 * are stored as context rows, such as "unit of METRIC", so they travel with the results.
 */
#pragma once

#include "ghc-perf/results/batch.h"
#include "ghc-perf/results/metric.h"

void results_declare(struct results *results, const char *benchmark, const char *metric,
                     enum context_key property, const char *value);
/* The metric's row as it applies to this batch, with whatever the batch declares about a user's
 * metric. It is never freed. */
const struct metric_info *batch_metric_info(const struct batch *batch, const char *metric);
/* The change that the suite tolerates, as a fraction; NaN if it declared none. */
double batch_tolerance(const struct batch *batch, const char *metric);
