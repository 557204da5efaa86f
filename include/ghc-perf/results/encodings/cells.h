/* Lines of cells, as spreadsheets and CSV libraries write them. */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/number.h"
#include "ghc-perf/base/strbuf.h"

/* Of a row, and of the lines that a title and a header take. */
enum { MOST_CELLS = 32, MOST_HEADING_LINES = 10 };

struct cells {
    struct span items[MOST_CELLS];
    size_t count;           /* without empty cells at the end */
    struct strbuf unquoted; /* holds the cells that had quotes */
};

void cells_deinit(struct cells *cells);
/* Splits one line. The cells last until the next call. */
MUST_USE struct error *cells_split(struct cells *cells, struct span line, char separator);

enum decimal_mark { DECIMAL_UNKNOWN, DECIMAL_POINT, DECIMAL_COMMA };

/*
 * Reads a number that a spreadsheet may have written. "1,234" could be a fraction or a thousand,
 * so it is refused unless other numbers in that COLUMN of TEXT, the whole file, settle that. *MARK
 * starts as DECIMAL_UNKNOWN and remembers the answer.
 */
MUST_USE struct error *cell_number(struct span cell, struct span text, char separator,
                                   size_t column, enum decimal_mark *mark, struct number *number);
