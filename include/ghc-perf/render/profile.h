/* The report on a profile, as text, Markdown or JSON. docs/profile.md describes it. */
#pragma once

#include <jansson.h>

#include "ghc-perf/analysis/profiles.h"
#include "ghc-perf/render/style.h"

struct profile_view {
    struct style style;
    bool all; /* Every row is shown, and not only the top ones. */
    /* In text, either of these two takes the place of the tables of functions. */
    bool tree;                /* Show the call tree. */
    const char *callers;      /* Show the callers of this function; or NULL. */
    const struct strvec *own; /* The globs of --own. */
};

void profile_render(struct strbuf *out, const struct profile_view *view,
                    const struct pool_profile *entry);
json_t *profile_json(const struct profile_view *view, const struct pool_profile *entry);
