/* The table of the compiler's phases, in a summary. */
#pragma once

#include "ghc-perf/analysis/pool.h"
#include "ghc-perf/render/style.h"

/* Adds nothing if the pool has no phases. Unless ALL, the small ones share a row. */
void phases_render(struct strbuf *out, const struct style *style, const struct pool *pool,
                   bool all);
