/* What a suite says of a metric. It travels as context rows, such as "unit of METRIC". */
#pragma once

#include "ghc-perf/results/batch.h"
#include "ghc-perf/results/metric.h"

void results_declare(struct results *results, const char *benchmark, const char *metric,
                     enum context_key property, const char *value);
/* The table's row as it applies to this batch, with what that declares of a user's metric. It lasts
 * for ever. */
const struct metric_info *batch_metric_info(const struct batch *batch, const char *metric);
/* As a fraction; NaN if none was declared. */
double batch_tolerance(const struct batch *batch, const char *metric);
