/* The report on a profile. */
#pragma once

#include <jansson.h>

#include "ghc-perf/analysis/call_tree.h"
#include "ghc-perf/analysis/profiles.h"
#include "ghc-perf/base/error.h"
#include "ghc-perf/render/style.h"

struct profile_view {
    struct style style;
    bool all;            /* every row, and not only the top ones */
    bool tree;           /* the call tree, in place of the tables */
    const char *callers; /* the callers of this function, in place of the tables */
};

void profile_render(struct strbuf *out, const struct profile_view *view,
                    const struct pool_profile *entry);
json_t *profile_json(const struct profile_view *view, const struct pool_profile *entry);

/* The frame that NAME means: exactly, else after a module's name, else the heaviest that holds it.
 */
uint32_t profile_find_frame(const struct profile *profile, const struct profile_totals *totals,
                            const char *name);
/* The weight below which a node is left out of a tree. */
double profile_view_least(const struct profile_view *view, double whole);
