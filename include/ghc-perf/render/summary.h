/* The report that `run` and `show` print on each pool's summary, as text and as JSON. */
#pragma once

#include <jansson.h>

#include "ghc-perf/analysis/summary.h"
#include "ghc-perf/render/style.h"

struct summary_view {
    struct style style;
    bool all;   /* Show every figure and context row, and not only the headlines. */
    bool fresh; /* The user has just been warned of what is missing, so the reasons are left out. */
};

void summary_render(struct strbuf *out, const struct summary_view *view,
                    const struct summary *summary);
/*
 * Adds one table for the leading POOLS that are benchmarks of one harness, of which there are at
 * MOST so many. Returns their number, which is 0 if the first pool is of another kind.
 */
size_t harness_summaries_render(struct strbuf *out, const struct style *style,
                                const struct pool *pools, size_t most);
json_t *summary_json(const struct summary *summary);
