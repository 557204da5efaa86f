/* The summary of results, for people and for scripts. */
#pragma once

#include <jansson.h>

#include "ghc-perf/analysis/summary.h"
#include "ghc-perf/render/style.h"

struct summary_view {
    struct style style;
    bool all;   /* every figure and context row, and not only the headlines */
    bool fresh; /* the user has just been warned of what is missing, so do not repeat the reasons */
};

void summary_render(struct strbuf *out, const struct summary_view *view,
                    const struct summary *summary);
json_t *summary_json(const struct summary *summary);
