#include "ghc-perf/base/cells.h"

void cells_deinit(struct cells *cells)
{
    strbuf_deinit(&cells->unquoted);
}

/* Takes the quoted text that starts *LINE off it. Inside it, two quotes stand for one. */
static struct error *take_quoted(struct cells *cells, struct span *line, struct span *cell)
{
    size_t start = cells->unquoted.length;
    *line = span_skip(*line, 1);
    for (;;) {
        const char *quote = span_find(*line, "\"");
        if (!quote)
            return error_new("a quote is not closed; write a quote in a name as %%22");
        strbuf_add(&cells->unquoted, span_between(line->data, quote));
        *line = span_between(quote + 1, span_end(*line));
        if (!span_eat(line, "\""))
            break;
        strbuf_putc(&cells->unquoted, '"');
    }
    *cell = span_skip(strbuf_span(&cells->unquoted), start);
    return NULL;
}

static struct error *take_cell(struct cells *cells, struct span *line, char separator,
                               struct span *cell)
{
    bool quoted = line->length && line->data[0] == '"';
    if (quoted)
        TRY(take_quoted(cells, line, cell));
    const char *end = memchr(line->data, separator, line->length);
    struct span plain = end ? span_between(line->data, end) : *line;
    if (!quoted)
        *cell = plain;
    else if (span_trim(plain).length)
        return error_new("text follows a closing quote; write a quote in a name as %%22");
    *line = span_skip(*line, end ? plain.length + 1 : plain.length);
    return NULL;
}

struct error *cells_split(struct cells *cells, struct span line, char separator)
{
    strbuf_resize(&cells->unquoted, 0);
    /* The buffer must not move once a cell points into it. */
    strbuf_reserve(&cells->unquoted, line.length);
    cells->count = 0;
    for (size_t i = 0; line.length; i++) {
        struct span cell = {0};
        TRY(take_cell(cells, &line, separator, &cell));
        bool empty = !span_trim(cell).length;
        if (i >= MOST_CELLS && !empty)
            return error_new("more than %d columns", MOST_CELLS);
        if (i < MOST_CELLS)
            cells->items[i] = cell;
        if (!empty)
            cells->count = i + 1;
    }
    return NULL;
}

size_t cells_find_title(const struct cells *cells, const char *title)
{
    for (size_t i = 0; i < cells->count; i++)
        if (span_is_nocase(span_trim(cells->items[i]), title))
            return i;
    return NO_COLUMN;
}

void title_row_deinit(struct title_row *row)
{
    cells_deinit(&row->titles);
}

bool title_row_read(struct title_row *row, struct span line, titles_test *passes)
{
    row->line = line;
    for (const char *separator = CELL_SEPARATORS; *separator; separator++) {
        row->separator = *separator;
        if (!failed(cells_split(&row->titles, line, *separator)) && passes(&row->titles))
            return true;
    }
    return false;
}

bool title_row_find(struct title_row *row, struct span *text, titles_test *passes)
{
    struct span line;
    size_t heading_lines = 0;
    while (heading_lines <= MOST_HEADING_LINES && span_line(text, &line)) {
        if (title_row_read(row, line, passes))
            return true;
        if (span_trim(line).length)
            heading_lines++;
    }
    return false;
}

/* The mark of the first number in the column that can be read in one way only. */
static enum decimal_mark find_mark(struct span text, char separator, size_t column)
{
    AUTO(cells_deinit) struct cells cells = {0};
    enum decimal_mark mark = DECIMAL_UNKNOWN;
    struct span line;
    while (mark == DECIMAL_UNKNOWN && span_line(&text, &line))
        if (!failed(cells_split(&cells, line, separator)) && column < cells.count)
            mark = decimal_mark_shown_by(span_trim(cells.items[column]));
    return mark;
}

struct error *cell_number(struct span cell, struct span text, char separator, size_t column,
                          enum decimal_mark *mark, struct number *number)
{
    cell = span_trim(cell);
    if (*mark == DECIMAL_UNKNOWN && decimal_needs_mark(cell))
        *mark = find_mark(text, separator, column);
    /* Spreadsheets separate cells with semicolons where the locale has decimal commas. */
    return decimal_parse(cell, separator == ';', mark, number);
}
