/* Writes the report of `ghc-perf doctor`, as text, Markdown or JSON. */
#pragma once

#include "ghc-perf/doctor/checkup.h"
#include "ghc-perf/render/style.h"

void checkup_render(struct strbuf *out, const struct style *style, const struct checkup *checkup);
