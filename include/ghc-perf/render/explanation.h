/* The report of `explain`, as text, Markdown, JSON or HTML. docs/explain.md lists the JSON keys. */
#pragma once

#include "ghc-perf/analysis/explain/explain.h"
#include "ghc-perf/render/style.h"

void explanation_render(struct strbuf *out, const struct style *style,
                        const struct explanation *explanation);
