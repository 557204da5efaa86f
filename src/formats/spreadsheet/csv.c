/*
 * The CSV format, read as spreadsheets save it: with a title above the header, another separator,
 * or other columns in any order.
 */
#include "formats/spreadsheet/sheet.h"
#include "ghc-perf/base/strvec.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/results/encodings/safe_cell.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/metric.h"

enum field { BENCHMARK, METRIC, RUN, VALUE, UNIT, FIELDS };
static const char *const field_names[FIELDS] = {"benchmark", "metric", "run", "value", "unit"};

struct header {
    struct span line;
    char separator;
    size_t columns[FIELDS]; /* The column of each field, or NO_COLUMN. */
    size_t width;
    bool has_other_columns;
};

struct reader {
    struct sheet sheet;
    struct header header;
    bool padded; /* The header has a space after each separator, so the rows have too. */
    struct strbuf label;
    struct strvec units; /* By label: the unit that its last row stated, or "". */
};

static void reader_deinit(struct reader *reader)
{
    sheet_deinit(&reader->sheet);
    strbuf_deinit(&reader->label);
    strvec_deinit(&reader->units);
}

static bool has_needed_titles(const struct cells *titles)
{
    return cells_find_title(titles, field_names[BENCHMARK]) != NO_COLUMN &&
           cells_find_title(titles, field_names[METRIC]) != NO_COLUMN &&
           cells_find_title(titles, field_names[VALUE]) != NO_COLUMN;
}

static struct header header_of(const struct title_row *row)
{
    struct header header = {
        .line = row->line, .separator = row->separator, .width = row->titles.count};
    size_t known = 0;
    for (size_t field = 0; field < FIELDS; field++) {
        header.columns[field] = cells_find_title(&row->titles, field_names[field]);
        if (header.columns[field] != NO_COLUMN)
            known++;
    }
    header.has_other_columns = known < header.width;
    return header;
}

static bool recognise(struct span text)
{
    AUTO(title_row_deinit) struct title_row row = {0};
    return title_row_find(&row, &text, has_needed_titles);
}

static struct span cell_of(const struct reader *reader, enum field field)
{
    struct span cell = sheet_cell(&reader->sheet, reader->header.columns[field]);
    bool is_name = field == BENCHMARK || field == METRIC;
    return is_name && !reader->padded ? cell : span_trim(cell);
}

static bool names_unit(struct span text, enum unit unit)
{
    static const char *const symbols[] = {[UNIT_SECONDS] = "s",
                                          [UNIT_MILLISECONDS] = "ms",
                                          [UNIT_BYTES] = "B",
                                          [UNIT_MEBIBYTES] = "MiB"};
    const char *symbol = unit < COUNT_OF(symbols) ? symbols[unit] : NULL;
    return span_is_nocase(text, unit_name(unit)) || (symbol && span_is_nocase(text, symbol));
}

/* A label fixes its unit, so a row that claims another would be read a thousandfold wrong. */
static struct error *check_unit(struct reader *reader, struct span stated)
{
    const struct results *results = reader->sheet.results;
    uint32_t label = results->samples.items[results->samples.count - 1].label;
    while (reader->units.count <= label)
        strvec_add(&reader->units, "");
    if (!stated.length || span_is_nocase(stated, reader->units.items[label]))
        return NULL;
    AUTO_FREE char *earlier = reader->units.items[label];
    reader->units.items[label] = span_dup(stated);

    const char *metric = results->labels.items[label].metric;
    enum unit unit = metric_info(metric)->unit;
    uint64_t digits;
    if (natural_parse(stated, &digits))
        return error_new("the unit is '%.*s', as if a comma had split the value; write numbers "
                         "with a decimal point and no grouping",
                         SPAN_ARG(stated));
    if (unit == UNIT_NONE && *earlier)
        return error_new("%s is in '%.*s' here, and in another unit above; convert the value",
                         metric, SPAN_ARG(stated));
    if (unit != UNIT_NONE && !names_unit(stated, unit))
        return error_new("%s is in %s, and not in '%.*s'; convert the value", metric,
                         unit_name(unit), SPAN_ARG(stated));
    return NULL;
}

static struct error *read_line(struct reader *reader, struct span line)
{
    struct sheet *sheet = &reader->sheet;
    /* The header comes again where two files were joined. */
    if (span_equal(line, reader->header.line))
        return NULL;
    TRY(cells_split(&sheet->cells, line, sheet->separator));
    if (!sheet->cells.count)
        return NULL;
    if (sheet->cells.count > reader->header.width)
        return error_new("more columns than the header has; quote a cell that holds '%c'",
                         sheet->separator);

    strbuf_resize(&reader->label, 0);
    safe_cell_read(&reader->label, cell_of(reader, BENCHMARK));
    if (cell_of(reader, METRIC).length)
        strbuf_puts(&reader->label, LABEL_SEPARATOR);
    safe_cell_read(&reader->label, cell_of(reader, METRIC));

    /* pandas writes 1 as 1.0 in a column that has blanks. */
    struct span run_text = cell_of(reader, RUN);
    if (span_ends(run_text, ".0"))
        run_text.length -= strlen(".0");
    uint64_t run;
    bool has_run = natural_parse(run_text, &run);
    TRY(sheet_add_row(sheet, line, strbuf_span(&reader->label), has_run ? &run : NULL));
    return check_unit(reader, cell_of(reader, UNIT));
}

static struct error *read_table(struct source_file *source, struct results *results)
{
    struct span rest = source->text;
    AUTO(title_row_deinit) struct title_row row = {0};
    if (!title_row_find(&row, &rest, has_needed_titles))
        return error_new("%s: no header with benchmark, metric and value", source->path);
    struct header header = header_of(&row);
    AUTO(reader_deinit)
    struct reader reader = {
        .sheet = sheet_of(source, results, header.separator, header.columns[VALUE]),
        .header = header,
        .padded = span_find(header.line, " ") && !header.has_other_columns,
    };
    struct span title = span_between(source->text.data, header.line.data);
    source->lossy = header.has_other_columns || span_trim(title).length;
    struct span line;
    while (span_line(&rest, &line))
        TRY(source_file_error(source, line.data, read_line(&reader, line)));
    return NULL;
}

const struct format csv_format = {
    .name = "csv",
    .description = "CSV results",
    .extension = ".csv",
    .lossless = true,
    .recognise = recognise,
    .read = read_table,
    .write = csv_write,
};
