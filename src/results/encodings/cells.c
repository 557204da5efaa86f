#include "ghc-perf/results/encodings/cells.h"

#include <ctype.h>

enum { DIGITS_IN_GROUP = 3, LONGEST_FORMATTED_NUMBER = 64 };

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

/* Whether TEXT is digits in groups of three, such as 1,234,567, perhaps with a fraction. */
static bool is_grouped(struct span text, char group, char decimal)
{
    span_eat(&text, "-");
    size_t digits = 0;
    size_t groups = 0;
    for (size_t i = 0; i < text.length && text.data[i] != decimal; i++) {
        if (isdigit((unsigned char)text.data[i])) {
            digits++;
            continue;
        }
        bool is_short_first_group = !groups && digits >= 1 && digits < DIGITS_IN_GROUP;
        if (text.data[i] != group || (digits != DIGITS_IN_GROUP && !is_short_first_group))
            return false;
        groups++;
        digits = 0;
    }
    return groups && digits == DIGITS_IN_GROUP && text.data[0] != '0';
}

/* Reads TEXT with this decimal MARK. The other mark may group the digits before it. */
static bool parse_with(struct span text, enum decimal_mark mark, struct number *number)
{
    char decimal = mark == DECIMAL_COMMA ? ',' : '.';
    char group = mark == DECIMAL_COMMA ? '.' : ',';
    bool grouped = is_grouped(text, group, decimal);
    char plain[LONGEST_FORMATTED_NUMBER];
    size_t length = 0;
    if (text.length > sizeof plain)
        return mark == DECIMAL_POINT && number_parse(text, number);
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        grouped = grouped && byte != decimal;
        if (byte == group && !grouped)
            return false;
        if (byte != group)
            plain[length++] = (char)(byte == decimal ? '.' : byte);
    }
    return number_parse((struct span){plain, length}, number);
}

/* The mark of the first number in the column that can be read in one way only. */
static enum decimal_mark find_mark(struct span text, char separator, size_t column)
{
    AUTO(cells_deinit) struct cells cells = {0};
    struct span line;
    struct number number;
    while (span_line(&text, &line)) {
        if (failed(cells_split(&cells, line, separator)) || column >= cells.count)
            continue;
        struct span cell = span_trim(cells.items[column]);
        bool with_point = parse_with(cell, DECIMAL_POINT, &number);
        bool with_comma = parse_with(cell, DECIMAL_COMMA, &number);
        if (with_point != with_comma)
            return with_point ? DECIMAL_POINT : DECIMAL_COMMA;
    }
    return DECIMAL_UNKNOWN;
}

struct error *cell_number(struct span cell, struct span text, char separator, size_t column,
                          enum decimal_mark *mark, struct number *number)
{
    cell = span_trim(cell);
    bool has_comma = cell.length && memchr(cell.data, ',', cell.length);
    if (*mark == DECIMAL_UNKNOWN && (has_comma || is_grouped(cell, '.', ','))) {
        *mark = find_mark(text, separator, column);
        /* 1.234 is a fraction, unless semicolons show a locale that has decimal commas. */
        if (*mark == DECIMAL_UNKNOWN && !has_comma && separator != ';')
            *mark = DECIMAL_POINT;
        if (*mark == DECIMAL_UNKNOWN && parse_with(cell, DECIMAL_POINT, number))
            return error_new("'%.*s' could be a fraction or thousands; write numbers with a "
                             "decimal point and no grouping",
                             SPAN_ARG(cell));
    }
    bool is_plain = *mark != DECIMAL_COMMA && !has_comma;
    if (is_plain ? number_parse(cell, number) : parse_with(cell, *mark, number))
        return NULL;
    const char *expected = *mark == DECIMAL_COMMA ? " with a decimal comma, like the others" : "";
    return error_new("'%.*s' is not a finite number%s; correct or remove this line",
                     SPAN_ARG(span_head(cell, LONGEST_QUOTED_NUMBER)), expected);
}
