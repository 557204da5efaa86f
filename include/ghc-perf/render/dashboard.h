/*
 * The history as a page and its data. The page holds the overview; the rest is in parts that it
 * loads as scripts when a view needs them, which works from file:// too.
 */
#pragma once

#include "ghc-perf/history/timeline/timeline.h"

struct dashboard {
    const struct repository *repository;
    const struct timeline *timeline;
    const char *title;
    const char *forge; /* the URL of a commit, without its name at the end; or NULL */
    bool with_logs;
};

/* Takes the text of the file NAME.js. */
typedef struct error *part_writer(void *data, const char *name, struct span text);

/* The parts go to WRITE, and the page expects them in FOLDER, beside itself. */
MUST_USE struct error *dashboard_render(struct strbuf *page, const struct dashboard *dashboard,
                                        const char *folder, part_writer *write, void *data);
/* The timeline alone, with all its data in the page. */
MUST_USE struct error *chart_render(struct strbuf *page, const struct dashboard *dashboard);
