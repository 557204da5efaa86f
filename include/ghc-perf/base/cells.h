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
    NO_COLUMN = MOST_CELLS,  /* Stands for a column that a table lacks. */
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
/* Returns the first column whose cell is TITLE, whatever its case and padding, or NO_COLUMN. */
size_t cells_find_title(const struct cells *cells, const char *title);

/* A table's row of titles. All zeroes is ready for use. */
struct title_row {
    struct span line;
    char separator;
    struct cells titles;
};

/* Tells whether a row's cells are the titles of a certain kind of table. */
typedef bool titles_test(const struct cells *titles);

void title_row_deinit(struct title_row *row);
/* Tries each separator on LINE, until it gives titles that pass the test. */
bool title_row_read(struct title_row *row, struct span line, titles_test *passes);
/* Finds such a row near the top of *TEXT, and leaves the rows below it there. */
bool title_row_find(struct title_row *row, struct span *text, titles_test *passes);

/*
 * Reads a number that a spreadsheet may have written. "1,234" could be a fraction or a thousand,
 * so it is refused unless other numbers in that COLUMN of TEXT, the whole file, settle that. *MARK
 * starts as DECIMAL_UNKNOWN and remembers the answer.
 */
MUST_USE struct error *cell_number(struct span cell, struct span text, char separator,
                                   size_t column, enum decimal_mark *mark, struct number *number);
