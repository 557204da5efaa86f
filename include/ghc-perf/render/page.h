/* Self-contained HTML pages. Their look and their scripts are the files in src/render/assets/. */
#pragma once

#include <jansson.h>

#include "ghc-perf/analysis/profiles.h"
#include "ghc-perf/base/strbuf.h"

enum page_script {
    SCRIPT_FLAMEGRAPH = 1 << 0,
    SCRIPT_COMPARISON = 1 << 1,
    SCRIPT_EXPLANATION = 1 << 2,
    SCRIPT_DASHBOARD = 1 << 3,
};

/* The scripts build the page from DATA, which this takes over; so users' text is never markup. */
void page_render(struct strbuf *out, const char *title, unsigned scripts, json_t *data);

/* The same, with MORE script at the end. */
void page_render_with(struct strbuf *out, const char *title, unsigned scripts, json_t *data,
                      struct span more);
/* Adds JSON that is safe within a script element. */
void page_add_json(struct strbuf *out, json_t *data);
/* An error if we were built without Chart.js, which SCRIPT_DASHBOARD needs. */
MUST_USE struct error *page_check_charts(void);

/* A profile as the flame graph's script wants it. */
json_t *flamegraph_data(const struct pool_profile *entry);
void flamegraph_render(struct strbuf *out, const struct profiles *profiles);
