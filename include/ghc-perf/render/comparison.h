/* A comparison, in every format. */
#pragma once

#include <jansson.h>

#include "ghc-perf/analysis/compare.h"
#include "ghc-perf/render/style.h"

void comparison_render(struct strbuf *out, const struct style *style,
                       const struct comparison *comparison);
json_t *comparison_json(const struct comparison *comparison);
void comparison_render_csv(struct strbuf *out, const struct comparison *comparison);

void comparison_render_page(struct strbuf *out, const struct comparison *comparison);

/* A row as people read it; each cell is "" where it does not apply. */
enum { CELL_METRIC, CELL_BASE, CELL_NEW, CELL_CHANGE, CELL_INTERVAL, CELL_VERDICT, ROW_CELLS };
void comparison_row_cells(const struct compare_row *row, struct strvec *cells);
/* The closing verdict as a sentence, for the caller to free. */
char *comparison_closing(const struct comparison *comparison);
enum tone verdict_tone(enum verdict verdict);
