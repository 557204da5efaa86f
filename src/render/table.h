/* Tables, for a terminal of 80 columns, Markdown or LaTeX. The first row is the header. */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/render/style.h"

struct table_cell {
    char *text;
    enum tone tone;
};

struct table {
    const char *alignment; /* 'l' or 'r' for each column */
    ARRAY(struct table_cell) cells;
};

#define AUTO_TABLE(name, columns) AUTO(table_deinit) struct table name = {.alignment = (columns)}
void table_deinit(struct table *table);

/* Cells fill the rows from left to right. This one takes TEXT over. */
void table_adopt(struct table *table, enum tone tone, char *text);
void table_add(struct table *table, const char *text);
void table_printf(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds a whole row from texts separated by |. */
void table_header(struct table *table, const char *titles);
/* Fills what is left of the row with empty cells. */
void table_end_row(struct table *table);
size_t table_rows(const struct table *table);

/* A first cell that is too wide gets a line of its own. */
void table_render(struct strbuf *out, const struct style *style, const struct table *table);
