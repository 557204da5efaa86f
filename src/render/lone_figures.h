/* What only one side of a comparison has, which no table of changes shows. */
#pragma once

#include "ghc-perf/analysis/compare/metric_groups.h"
#include "ghc-perf/render/style.h"

/* Names the benchmarks, modules and phases whose rows have the VERDICT, added or removed. */
void lone_figures_render(struct strbuf *out, const struct style *style,
                         const struct metric_groups *groups, enum verdict verdict);
