/* A comparison for spreadsheets, and as a page. */
#pragma once

#include "ghc-perf/render/comparison.h"

void comparison_render_csv(struct strbuf *out, const struct comparison *comparison);
void comparison_render_page(struct strbuf *out, const struct comparison *comparison);
