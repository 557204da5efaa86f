/* The reports of `history show`, `check` and `bisect`. docs/history.md lists the JSON keys. */
#pragma once

#include "ghc-perf/base/json.h"
#include "ghc-perf/history/baselines/check.h"
#include "ghc-perf/history/measuring/bisect.h"
#include "ghc-perf/render/style.h"

/* Of a long timeline it lists only the readings that changed, unless EVERY_COMMIT is set. */
void timeline_render(struct strbuf *out, const struct style *style, const struct timeline *timeline,
                     bool every_commit);
void check_render(struct strbuf *out, const struct style *style, const struct check *check);
void bisection_render(struct strbuf *out, const struct style *style,
                      const struct bisection *bisection);

json_t *commit_json(const struct commit *commit);
