/* What a suite says of a metric. It travels as context rows, such as "unit of METRIC". */
#pragma once

#include "ghc-perf/results/batch.h"
#include "ghc-perf/results/metric.h"

#define DECLARED_UNIT "unit"
#define DECLARED_DIRECTION "direction" /* lower, higher or neither */
#define DECLARED_STEADY "steadiness"   /* true or false */
#define DECLARED_TOLERANCE "tolerance" /* in percent */

void results_declare(struct results *results, const char *benchmark, const char *metric,
                     const char *property, const char *value);
/* The table's row as it applies to this batch, with what that declares of a user's metric. It lasts
 * for ever. */
const struct metric_info *batch_metric_info(const struct batch *batch, const char *metric);
/* As a fraction; NaN if none was declared. */
double batch_tolerance(const struct batch *batch, const char *metric);
