/* The report on a comparison, in each format: tables for people, JSON, CSV and a page. */
#pragma once

#include <jansson.h>

#include "ghc-perf/analysis/compare/compare.h"
#include "ghc-perf/render/style.h"

void comparison_render(struct strbuf *out, const struct style *style,
                       const struct comparison *comparison);
/* docs/compare.md lists the keys. */
json_t *comparison_json(const struct comparison *comparison);
/* The tone in which a verdict is shown, here and in other reports. */
enum tone verdict_tone(enum verdict verdict);
