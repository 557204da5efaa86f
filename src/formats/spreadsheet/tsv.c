/* The TSV format, read as spreadsheets save it: with quotes, decimal commas, or a title on top. */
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

/* The start of the first line that is a sample, or NULL if none is near the top. */
static const char *first_sample(struct span text)
{
    AUTO(cells_deinit) struct cells cells = {0};
    struct span line;
    size_t heading_lines = 0;
    while (heading_lines <= MOST_HEADING_LINES && span_line(&text, &line)) {
        bool is_split = !failed(cells_split(&cells, line, '\t'));
        if ((is_split && is_sample(&cells)) || is_broken_sample(line))
            return line.data;
        if (!is_split || cells.count)
            heading_lines++;
    }
    return NULL;
}

static bool recognise(struct span text)
{
    return first_sample(text) != NULL;
}

static struct error *read_line(struct sheet *sheet, struct span line)
{
    TRY(cells_split(&sheet->cells, line, '\t'));
    size_t count = sheet->cells.count;
    if (count == COLUMNS)
        return sheet_add_row(sheet, line, sheet_cell(sheet, LABEL_COLUMN), NULL);
    if (count == 1 && span_starts(line, "#"))
        sheet->source->lossy = true;
    else if (count)
        return error_new("expected a label, a tab and a number, but found %zu column%s", count,
                         plural(count));
    return NULL;
}

static struct error *read_table(struct source_file *source, struct results *results)
{
    AUTO(sheet_deinit) struct sheet sheet = sheet_of(source, results, '\t', VALUE_COLUMN);
    struct span rest = span_between(first_sample(source->text), span_end(source->text));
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
