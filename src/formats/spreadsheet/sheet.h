/*
 * What the readers of TSV and CSV share. Such a file, a sheet, may have been through an editor or a
 * spreadsheet, so each row is checked for what those do. One warning is given for a file at most.
 */
#pragma once

#include "formats/spreadsheet/order.h"
#include "ghc-perf/base/cells.h"
#include "ghc-perf/results/encodings/encoding.h"

struct sheet {
    struct source_file *source;
    struct results *results;
    char separator;
    size_t value_column;
    bool has_metrics;   /* Some label of the file has more than one part. */
    struct cells cells; /* Those of the current line. */
    enum decimal_mark mark;
    struct row_order order;
    bool warned;
};

struct sheet sheet_of(struct source_file *source, struct results *results, char separator,
                      size_t value_column);
void sheet_deinit(struct sheet *sheet);
/* The text of a cell of the current line; empty if the line is shorter. */
struct span sheet_cell(const struct sheet *sheet, size_t column);
/*
 * Adds the sample of the current LINE, whose label is TEXT. STATED_RUN is the number in its run
 * column, or NULL.
 */
MUST_USE struct error *sheet_add_row(struct sheet *sheet, struct span line, struct span text,
                                     const uint64_t *stated_run);
