/*
 * A comparison of many benchmarks, with a table for each metric. If those would not fit on a screen
 * and no more was asked for, one table sums all the metrics up, and the others keep only the rows
 * that changed most.
 */
#pragma once

#include "ghc-perf/analysis/compare/compare.h"
#include "ghc-perf/render/style.h"

/* Adds the tables of one new SIDE. */
void by_metric_render(struct strbuf *out, const struct style *style,
                      const struct comparison *comparison, const struct side *side);
