/* The words and figures of a comparison as people read them, in tables and on the page alike. */
#pragma once

#include "ghc-perf/analysis/compare/compare.h"
#include "render/table.h"

enum { CELL_METRIC, CELL_BASE, CELL_NEW, CELL_CHANGE, CELL_INTERVAL, CELL_VERDICT, ROW_CELLS };

/* Adds the row's cells, in that order. A cell is "" where it does not apply. */
void comparison_row_cells(const struct compare_row *row, struct strvec *cells);
/* Adds those cells to a table. It takes NAME over, which replaces the first unless it is NULL. */
void comparison_add_row(struct table *table, const struct compare_row *row, char *name);
/* Adds the mean's metric, its change, and the number of its benchmarks. */
void comparison_mean_cells(const struct geometric_mean *mean, struct strvec *cells);

/* The caller frees each of the texts below. */

/* A sentence with both changes, if those of a typical run and of the mean disagree; or NULL. */
char *comparison_row_remark(const struct compare_row *row);
/* "20 a side", or "5 and 7". */
char *runs_text(size_t base, size_t new);
/* The closing verdict, as a sentence. */
char *comparison_closing(const struct comparison *comparison);
