/*
 * Reads the file of criterion's or tasty-bench's --csv, which has a mean and a deviation for each
 * benchmark. It may have been through a spreadsheet, so its columns are found by their names.
 */
#include <assert.h>
#include <math.h>

#include "ghc-perf/base/cells.h"
#include "ghc-perf/ghc/harness/report.h"
#include "ghc-perf/results/metric.h"

enum field { NAME, MEAN, DEVIATION, SIGNATURE, ALLOCATED, COPIED, FIELDS };

/* A header must have each of a layout's titles up to SIGNATURE, which is only there to be seen. */
static const struct layout {
    const struct harness *harness;
    const char *titles[FIELDS];
    double parts_of_second;
    double deviations; /* How many standard deviations the column DEVIATION holds. */
} layouts[] = {
    {&criterion_harness, {"Name", "Mean", "Stddev", "MeanLB"}, 1, 1},
    {&tasty_bench_harness,
     {"Name", "Mean (ps)", "2*Stdev (ps)", NULL, "Allocated", "Copied"},
     1e12,
     2},
    {&tasty_bench_harness,
     {"Name", "Mean (ps)", "Stdev (ps)", NULL, "Allocated", "Copied"},
     1e12,
     1},
};

struct header {
    const struct layout *layout;
    char separator;
    size_t columns[FIELDS]; /* The column of each field, or NO_COLUMN. */
    size_t width;
};

struct reader {
    const struct source_file *source;
    const char *clock;
    struct harness_report *report;
    struct header header;
    struct cells cells;
    struct span table;             /* The text below the latest header. */
    enum decimal_mark mark;        /* The decimal mark of that table. */
    struct interner names;         /* The names in that table. */
    struct interner earlier_names; /* Those in the tables above it. */
    bool has_several_runs;         /* A name is in two of criterion's tables. */
};

static void reader_deinit(struct reader *reader)
{
    cells_deinit(&reader->cells);
    interner_deinit(&reader->names);
    interner_deinit(&reader->earlier_names);
}

static bool fits_layout(const struct cells *titles, const struct layout *layout)
{
    for (size_t field = 0; field <= SIGNATURE; field++)
        if (layout->titles[field] && cells_find_title(titles, layout->titles[field]) == NO_COLUMN)
            return false;
    return true;
}

static const struct layout *find_layout(const struct cells *titles)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (fits_layout(titles, &layouts[i]))
            return &layouts[i];
    return NULL;
}

static bool has_known_layout(const struct cells *titles)
{
    return find_layout(titles) != NULL;
}

static struct header header_of(const struct title_row *row)
{
    struct header header = {.layout = find_layout(&row->titles),
                            .separator = row->separator,
                            .width = row->titles.count};
    assert(header.layout);
    for (size_t field = 0; field < FIELDS; field++) {
        const char *title = header.layout->titles[field];
        header.columns[field] = title ? cells_find_title(&row->titles, title) : NO_COLUMN;
    }
    return header;
}

bool harness_csv_recognise(struct span text)
{
    AUTO(title_row_deinit) struct title_row row = {0};
    return title_row_find(&row, &text, has_known_layout);
}

/* *VALUE is NaN if the file has no such column. */
static struct error *read_number(struct reader *reader, enum field field, double *value)
{
    const struct header *header = &reader->header;
    const char *title = header->layout->titles[field];
    size_t column = header->columns[field];
    struct number number;
    *value = NAN;
    if (column == NO_COLUMN)
        return NULL;
    /* Semicolons go with decimal commas, and tasty-bench writes no fractions. */
    bool point_may_group =
        header->separator == ';' || header->layout->harness == &tasty_bench_harness;
    struct span cell = span_trim(reader->cells.items[column]);
    TRY(error_at(decimal_parse(cell, point_may_group, &reader->mark, &number), "%s", title));
    *value = number_value(number);
    return *value < 0 ? error_new("%s is negative", title) : NULL;
}

static void add_figure(struct harness_benchmark *benchmark, const char *metric, double mean,
                       double deviation)
{
    struct estimate estimate = {.mean = mean, .deviation = deviation};
    if (!isnan(mean))
        ARRAY_PUSH(benchmark->figures,
                   (struct harness_figure){.metric = metric, .estimate = estimate});
}

/* criterion runs a benchmark many times, so no real mean is anywhere near a day. */
static struct error *check_criterion_mean(double seconds)
{
    const double day = 24 * 60 * 60;
    if (seconds == 0)
        return error_new("the mean is 0, as if a spreadsheet had rounded it; use the file that "
                         "criterion wrote");
    if (seconds > day)
        return error_new("the mean is over a day, as if a spreadsheet had dropped its decimal "
                         "point; use the file that criterion wrote");
    return NULL;
}

static struct error *read_row(struct reader *reader)
{
    const struct header *header = &reader->header;
    const struct layout *layout = header->layout;
    bool is_criterion = layout->harness == &criterion_harness;
    double values[FIELDS];
    for (enum field field = MEAN; field < FIELDS; field++)
        TRY(read_number(reader, field, &values[field]));
    if (is_criterion)
        TRY(check_criterion_mean(values[MEAN]));
    struct span name = span_trim(reader->cells.items[header->columns[NAME]]);
    if (interner_find(&reader->earlier_names, name) != NOT_INTERNED) {
        if (!is_criterion)
            return error_new("'%.*s' is in two tables, as if files had been joined; give each by "
                             "itself",
                             SPAN_ARG(name));
        reader->has_several_runs = true;
    }
    interner_add(&reader->names, name);
    struct harness_benchmark *benchmark = harness_report_add(reader->report, name);
    /* tasty-bench writes a deviation of 0 if it ran the benchmark only once. */
    double deviation = values[DEVIATION] > 0 ? values[DEVIATION] / layout->deviations : NAN;
    add_figure(benchmark, is_criterion ? METRIC_WALL : reader->clock,
               values[MEAN] / layout->parts_of_second, deviation / layout->parts_of_second);
    add_figure(benchmark, METRIC_ALLOCATED, values[ALLOCATED], NAN);
    add_figure(benchmark, METRIC_COPIED, values[COPIED], NAN);
    return NULL;
}

static size_t count_quotes(struct span text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.data[i] == '"';
    return count;
}

/* A row is one line, unless a name in quotes holds a line break. */
static bool take_row(struct span *rest, struct span *row)
{
    if (!span_line(rest, row))
        return false;
    struct span line;
    for (size_t quotes = count_quotes(*row); quotes % 2 && span_line(rest, &line);) {
        quotes += count_quotes(line);
        *row = span_between(row->data, span_end(line));
    }
    return true;
}

/* The mark of the row's first figure that can be read in one way only. */
static enum decimal_mark mark_of_row(const struct header *header, const struct cells *cells)
{
    enum decimal_mark mark = DECIMAL_UNKNOWN;
    for (enum field field = MEAN; mark == DECIMAL_UNKNOWN && field < FIELDS; field++)
        if (header->columns[field] < cells->count)
            mark = decimal_mark_shown_by(span_trim(cells->items[header->columns[field]]));
    return mark;
}

/*
 * Finds the mark of the table that starts REST. Another table says nothing about it, because
 * criterion adds tables with decimal points to a file that a spreadsheet saved with commas.
 */
static enum decimal_mark mark_of_table(const struct header *header, struct span rest)
{
    AUTO(title_row_deinit) struct title_row next_header = {0};
    AUTO(cells_deinit) struct cells cells = {0};
    enum decimal_mark mark = DECIMAL_UNKNOWN;
    struct span row;
    while (mark == DECIMAL_UNKNOWN && take_row(&rest, &row)) {
        if (title_row_read(&next_header, row, has_known_layout))
            break;
        if (!failed(cells_split(&cells, row, header->separator)))
            mark = mark_of_row(header, &cells);
    }
    return mark;
}

static void begin_table(struct reader *reader, const struct title_row *row)
{
    reader->table = span_between(span_end(row->line), span_end(reader->source->text));
    reader->header = header_of(row);
    reader->mark = mark_of_table(&reader->header, reader->table);
    for (uint32_t i = 0; i < reader->names.entries.count; i++)
        interner_add(&reader->earlier_names, interner_span(&reader->names, i));
    interner_deinit(&reader->names);
}

static struct error *read_line(struct reader *reader, struct span line)
{
    AUTO(title_row_deinit) struct title_row row = {0};
    if (title_row_read(&row, line, has_known_layout)) {
        begin_table(reader, &row);
        if (reader->header.layout->harness != reader->report->harness)
            return error_new("the table of another harness begins here; give each its own file");
        return NULL;
    }
    TRY(cells_split(&reader->cells, line, reader->header.separator));
    size_t count = reader->cells.count;
    if (!count)
        return NULL;
    if (count != reader->header.width)
        return error_new("this row has %zu cells, and the header %zu; %s", count,
                         reader->header.width,
                         count < reader->header.width ? "is the file cut short?"
                                                      : "quote a name that holds the separator");
    return read_row(reader);
}

static struct error *read_rows(struct reader *reader, struct span rest)
{
    struct span row;
    while (take_row(&rest, &row))
        TRY(source_file_error(reader->source, row.data, read_line(reader, row)));
    return NULL;
}

/* criterion adds to a file that exists, so earlier tables may be of earlier code. */
static struct error *keep_last_run(struct reader *reader)
{
    const struct source_file *source = reader->source;
    AUTO(interner_deinit) struct interner earlier = reader->earlier_names;
    reader->earlier_names = (struct interner){0};
    harness_report_clear(reader->report);
    TRY(read_rows(reader, reader->table));
    for (uint32_t i = 0; i < earlier.entries.count; i++)
        if (interner_find(&reader->names, interner_span(&earlier, i)) == NOT_INTERNED)
            return source_file_error(
                source, reader->table.data,
                error_new("criterion has added several runs to this file, and the last, which "
                          "starts here, lacks '%s'; keep only the rows of the code that you mean",
                          interner_text(&earlier, i)));
    source_file_warn(source, reader->table.data,
                     "criterion adds to a file that exists, so the rows above this header are of "
                     "earlier runs, and are left out");
    return NULL;
}

struct error *harness_csv_read(const struct source_file *source, const char *clock,
                               struct harness_report *report)
{
    AUTO(reader_deinit) struct reader reader = {.source = source, .clock = clock, .report = report};
    struct span rest = source->text;
    AUTO(title_row_deinit) struct title_row row = {0};
    if (!title_row_find(&row, &rest, has_known_layout))
        return error_new("%s has no header of criterion's or tasty-bench's", source->path);
    begin_table(&reader, &row);
    report->harness = reader.header.layout->harness;
    TRY(read_rows(&reader, rest));
    /* criterion writes the header first, so a run that fails at once adds nothing else. */
    bool last_run_is_empty = report->harness == &criterion_harness &&
                             reader.earlier_names.entries.count && !reader.names.entries.count;
    return reader.has_several_runs || last_run_is_empty ? keep_last_run(&reader) : NULL;
}
