/*
 * The TSV format, read as spreadsheets save it: with quotes, decimal commas, a title on top, or a
 * semicolon or a comma in the place of the tab.
 */
#include "formats/spreadsheet/sheet.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/metric.h"

enum { LABEL_COLUMN, VALUE_COLUMN, COLUMNS };

static bool is_sample(const struct cells *cells)
{
    if (cells->count < COLUMNS)
        return false;
    if (span_find(cells->items[LABEL_COLUMN], LABEL_SEPARATOR))
        return true;
    enum decimal_mark mark = DECIMAL_POINT;
    struct number number;
    return cells->count == COLUMNS && !failed(cell_number(cells->items[VALUE_COLUMN], span_of(""),
                                                          '\t', VALUE_COLUMN, &mark, &number));
}

/* A sample that has lost its tab or its number must be reported, and not be taken for a title. */
static bool is_broken_sample(struct span line)
{
    if (span_find(line, "//run//") || span_find(line, "//meta//"))
        return true;
    bool is_comment = span_starts(line, "//") || span_starts(line, "#");
    if (!span_find(line, LABEL_SEPARATOR) || is_comment || span_find(line, "://"))
        return false;
    const char *space = memrchr(line.data, ' ', line.length);
    struct number number;
    bool ends_in_number = space && number_parse(span_between(space + 1, span_end(line)), &number);
    return ends_in_number || span_ends(line, "\t");
}

static bool is_number_with_either_mark(struct span text)
{
    enum decimal_mark point = DECIMAL_POINT;
    enum decimal_mark comma = DECIMAL_COMMA;
    struct number number;
    return !failed(decimal_parse(text, false, &point, &number)) ||
           !failed(decimal_parse(text, false, &comma, &number));
}

/* Whether LINE is a sample that was saved as CSV. Only a label with a metric shows that. */
static bool is_sample_with(struct cells *cells, struct span line, char separator)
{
    if (failed(cells_split(cells, line, separator)) || cells->count != COLUMNS)
        return false;
    struct span label = cells->items[LABEL_COLUMN];
    /* The rows of an export for gipeda are alike, but have one slash after their benchmark. */
    bool is_label =
        span_find(label, "//run//") || span_find(label, "//meta//") ||
        (span_find(label, "/") && span_find(label, "/") == span_find(label, LABEL_SEPARATOR));
    return is_label && !span_find(label, "://") &&
           is_number_with_either_mark(span_trim(cells->items[VALUE_COLUMN]));
}

/* The start of the first line that is a sample, or NULL if none is near the top. */
static const char *first_sample(struct span text, char *separator)
{
    AUTO(cells_deinit) struct cells cells = {0};
    struct span line;
    size_t heading_lines = 0;
    /* The semicolon goes first, as the number after it may have a decimal comma. */
    const char *others = span_find(text, "\t") ? "" : ";,";
    while (heading_lines <= MOST_HEADING_LINES && span_line(&text, &line)) {
        for (const char *other = others; *other; other++) {
            *separator = *other;
            if (is_sample_with(&cells, line, *other))
                return line.data;
        }
        *separator = '\t';
        bool is_split = !failed(cells_split(&cells, line, '\t'));
        if (is_split && is_sample(&cells))
            return line.data;
        if (is_broken_sample(line)) {
            if (*others && span_find(line, ";"))
                *separator = ';';
            return line.data;
        }
        if (!is_split || cells.count)
            heading_lines++;
    }
    return NULL;
}

static bool recognise(struct span text)
{
    char separator;
    return first_sample(text, &separator) != NULL;
}

static const char *separator_name(char separator)
{
    if (separator == '\t')
        return "a tab";
    return separator == ';' ? "a semicolon" : "a comma";
}

static struct error *read_line(struct sheet *sheet, struct span line)
{
    TRY(cells_split(&sheet->cells, line, sheet->separator));
    size_t count = sheet->cells.count;
    if (count == COLUMNS)
        return sheet_add_row(sheet, line, sheet_cell(sheet, LABEL_COLUMN), NULL);
    if (count == 1 && span_starts(line, "#"))
        sheet->source->lossy = true;
    else if (count)
        return error_new("expected a label, %s and a number, but found %zu column%s",
                         separator_name(sheet->separator), count, plural(count));
    return NULL;
}

static struct error *read_table(struct source_file *source, struct results *results)
{
    char separator = '\t';
    struct span rest = span_between(first_sample(source->text, &separator), span_end(source->text));
    AUTO(sheet_deinit) struct sheet sheet = sheet_of(source, results, separator, VALUE_COLUMN);
    struct span title = span_between(source->text.data, rest.data);
    source->lossy = span_trim(title).length > 0;
    struct span line;
    while (span_line(&rest, &line))
        TRY(source_file_error(source, line.data, read_line(&sheet, line)));
    return NULL;
}

/* nofib-compare takes EVENT and EVENT:u for one row, and shows only one of them. */
static void warn_of_aliases(const struct results *results, const struct warner *warner)
{
    static const char *const shown[] = {PATH_PERF "//instructions", PATH_PERF "//cycles",
                                        PATH_PERF "//cache-misses", NULL};
    for (size_t i = 0; i < results->labels.count; i++) {
        const struct label_info *label = &results->labels.items[i];
        if (!one_of(label->metric, shown))
            continue;
        AUTO_FREE char *alias = xasprintf("%s:u", label->text);
        if (interner_has(&results->texts, alias)) {
            warner_say(warner,
                       "the results hold %s both with and without :u, and nofib-compare cannot "
                       "tell the two apart",
                       label->text);
            return;
        }
    }
}

const struct format tsv_format = {
    .name = "tsv",
    .description = "TSV results",
    .extension = ".tsv",
    .lossless = true,
    .recognise = recognise,
    .read = read_table,
    .write = tsv_write,
    .warn = warn_of_aliases,
};
