/*
 * The report on a heap profile, as text, Markdown, JSON or a web page.
 * docs/heap.md describes it.
 */
#pragma once

#include <jansson.h>

#include "ghc-perf/analysis/heaps.h"
#include "ghc-perf/render/style.h"

/* With ALL, every class and path is shown, and not only the largest. */
void heap_render(struct strbuf *out, const struct style *style, bool all, const char *benchmark,
                 const struct heap_profile *profile);
json_t *heap_json(const struct heap_profile *profile);

/*
 * Returns what a page shows of a pool: its heap PROFILE, which may be NULL, and the pauses of its
 * last traced run. Returns NULL if it has neither.
 */
json_t *heap_page_data(const struct pool *pool, const struct heap_profile *profile);
/* Adds the page for an array of such data, which it takes over. */
void heap_render_page(struct strbuf *out, json_t *heaps);

/* Adds a table of the changes, if there are any. TITLE heads their names. */
void byte_changes_render(struct strbuf *out, const struct style *style, const char *title,
                         const struct byte_changes *changes);
json_t *byte_changes_json(const struct byte_changes *changes);
