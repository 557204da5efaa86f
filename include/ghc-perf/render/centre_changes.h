/* The part of a comparison that says which cost centres changed. */
#pragma once

#include <jansson.h>

#include "ghc-perf/analysis/centre_changes.h"
#include "ghc-perf/render/style.h"

/* With ALL, every change is listed, and not only the largest. */
void centre_tables_render(struct strbuf *out, const struct style *style,
                          const struct centre_tables *tables, bool all);
json_t *centre_tables_json(const struct centre_tables *tables);
