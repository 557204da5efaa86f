/* A comparison, in every format. */
#pragma once

#include <jansson.h>

#include "ghc-perf/analysis/compare/compare.h"
#include "ghc-perf/render/style.h"

void comparison_render(struct strbuf *out, const struct style *style,
                       const struct comparison *comparison);
json_t *comparison_json(const struct comparison *comparison);
void comparison_render_csv(struct strbuf *out, const struct comparison *comparison);

void comparison_render_page(struct strbuf *out, const struct comparison *comparison);

/* A row as people read it; each cell is "" where it does not apply. */
enum { CELL_METRIC, CELL_BASE, CELL_NEW, CELL_CHANGE, CELL_INTERVAL, CELL_VERDICT, ROW_CELLS };
void comparison_row_cells(const struct compare_row *row, struct strvec *cells);
/* Where the changes of a typical run and of the mean disagree, a sentence with both; or NULL. */
char *comparison_row_remark(const struct compare_row *row);
/* "20 a side", or "5 and 7". The caller frees these two. */
char *runs_text(size_t base, size_t new);
/* Its metric, change and count. */
void comparison_mean_cells(const struct geometric_mean *mean, struct strvec *cells);
/* The closing verdict as a sentence, for the caller to free. */
char *comparison_closing(const struct comparison *comparison);
enum tone verdict_tone(enum verdict verdict);
