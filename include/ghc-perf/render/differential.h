/* The page of a differential flame graph. It is an explanation's page that has only the graph. */
#pragma once

#include "ghc-perf/analysis/profile_pair.h"
#include "ghc-perf/base/strbuf.h"

/* Adds a whole HTML page. It draws the larger profile, coloured by how the other differs. */
void differential_render(struct strbuf *out, const struct profile_pair *pair);
