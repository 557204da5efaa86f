/*
 * Splits lines into cells, and reads numbers from cells, as spreadsheets and CSV libraries write
 * them: with quotes, decimal commas, or digits in groups.
 */
#pragma once

#include "ghc-perf/base/decimal.h"
#include "ghc-perf/base/strbuf.h"

/* What the cells of a table may be separated by. */
#define CELL_SEPARATORS ",;\t|"

enum {
    MOST_CELLS = 96,         /* The most that a line may have. */
    MOST_HEADING_LINES = 10, /* The most lines that may stand above a table, such as its title. */
};

/* The cells of one line. All zeroes is ready for use. */
struct cells {
    struct span items[MOST_CELLS];
    size_t count;           /* Empty cells at the end do not count. */
    struct strbuf unquoted; /* Holds the text of the cells that had quotes. */
};

void cells_deinit(struct cells *cells);
/* Splits LINE. The cells borrow from it, and are valid until the next call. */
MUST_USE struct error *cells_split(struct cells *cells, struct span line, char separator);

/*
 * Reads a number that a spreadsheet may have written. "1,234" could be a fraction or a thousand,
 * so it is refused unless other numbers in that COLUMN of TEXT, the whole file, settle that. *MARK
 * starts as DECIMAL_UNKNOWN and remembers the answer.
 */
MUST_USE struct error *cell_number(struct span cell, struct span text, char separator,
                                   size_t column, enum decimal_mark *mark, struct number *number);
