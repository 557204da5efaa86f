/*
 * Self-contained HTML pages. A page is a template, a style sheet and scripts, all from
 * src/render/assets/, with its data as JSON. The scripts build what is shown from the data, so a
 * user's text is never taken for markup.
 */
#pragma once

#include <jansson.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/render/flamegraph.h"

enum page_script {
    SCRIPT_FLAMEGRAPH = 1 << 0,
    SCRIPT_COMPARISON = 1 << 1,
    SCRIPT_EXPLANATION = 1 << 2,
    SCRIPT_DASHBOARD = 1 << 3,
    SCRIPT_HEAP = 1 << 4,
};

/* Adds a page with the given set of SCRIPTS. It takes DATA over. */
void page_render(struct strbuf *out, const char *title, unsigned scripts, json_t *data);
/* Like page_render, with MORE_SCRIPT after the other scripts. */
void page_render_with(struct strbuf *out, const char *title, unsigned scripts, json_t *data,
                      struct span more_script);

/* Adds DATA as JSON that is safe within a script element. DATA stays the caller's. */
void page_add_json(struct strbuf *out, json_t *data);
/* Fails if ghc-perf was built without Chart.js, which SCRIPT_DASHBOARD needs. */
MUST_USE struct error *page_check_charts(void);
