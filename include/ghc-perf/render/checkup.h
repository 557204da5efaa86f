/* The report of `doctor`. */
#pragma once

#include "ghc-perf/doctor/checkup.h"
#include "ghc-perf/render/style.h"

void checkup_render(struct strbuf *out, const struct style *style, const struct checkup *checkup);
