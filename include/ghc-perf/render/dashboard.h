/*
 * Renders a timeline as an HTML page and its data. The page itself holds only the overview. The
 * rest of the data is in parts, which are scripts that the page loads when a view needs them.
 * Unlike fetching JSON, that works from file:// too.
 */
#pragma once

#include "ghc-perf/history/timeline/timeline.h"

struct dashboard {
    const struct repository *repository;
    const struct timeline *timeline;
    const char *title;
    const char *forge; /* The address of a commit's page, up to the commit's ID; or NULL. */
    bool with_logs;    /* Includes the end of each commit's log. */
};

/* Receives the text of one part, which the page will load as NAME.js. */
typedef struct error *part_writer(void *data, const char *name, struct span text);

/* Gives each part to WRITE. The page will look for them in FOLDER, which lies beside it. */
MUST_USE struct error *dashboard_render(struct strbuf *page, const struct dashboard *dashboard,
                                        const char *folder, part_writer *write, void *data);
/* Renders a page that has only the timeline and grid views, and holds all of its own data. */
MUST_USE struct error *chart_render(struct strbuf *page, const struct dashboard *dashboard);
