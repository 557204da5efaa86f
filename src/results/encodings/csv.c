/* Results as a tidy table: benchmark,metric,run,value,unit. */
#include <ctype.h>
#include <inttypes.h>

#include "ghc-perf/results/encodings/cells.h"
#include "ghc-perf/results/encodings/encoding.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/metric.h"
#include "ghc-perf/results/spreadsheet.h"
#include "results/table_rows.h"

enum column { BENCHMARK, METRIC, RUN, VALUE, UNIT, COLUMNS };
static const char *const column_names[COLUMNS] = {"benchmark", "metric", "run", "value", "unit"};

enum { ABSENT = MOST_CELLS };

struct header {
    struct span line;
    char separator;
    size_t place[COLUMNS];
    size_t width;
    bool has_other_columns;
};

static bool read_header(struct span line, char separator, struct header *header)
{
    AUTO(cells_deinit) struct cells cells = {0};
    if (failed(cells_split(&cells, line, separator)))
        return false;
    *header = (struct header){.line = line, .separator = separator, .width = cells.count};
    size_t known = 0;
    for (size_t column = 0; column < COLUMNS; column++) {
        header->place[column] = ABSENT;
        for (size_t i = 0; i < cells.count; i++)
            if (span_is_nocase(span_trim(cells.items[i]), column_names[column]))
                header->place[column] = i;
        known += header->place[column] != ABSENT;
    }
    header->has_other_columns = known < cells.count;
    return header->place[BENCHMARK] != ABSENT && header->place[METRIC] != ABSENT &&
           header->place[VALUE] != ABSENT;
}

/* Finds the header, and leaves the rows in *TEXT. */
static bool find_header(struct span *text, struct header *header)
{
    struct span line;
    for (size_t seen = 0; seen <= MOST_HEADING_LINES && span_line(text, &line);) {
        for (const char *separator = ",;\t|"; *separator; separator++)
            if (read_header(line, *separator, header))
                return true;
        seen += span_trim(line).length > 0;
    }
    return false;
}

bool csv_recognise(struct span text)
{
    struct header header;
    return find_header(&text, &header);
}

/* Where a benchmark's rows have got to, for filling and checking the run column. */
struct progress {
    uint64_t round;
    bool marked;          /* its batch has rounds */
    bool loose;           /* a row had a run number before any round */
    size_t batch;         /* how many it has opened */
    ARRAY(uint64_t) runs; /* without rounds: the run of each label's first row, second row, ... */
};

struct label_state {
    uint32_t unit; /* a hash of the last one that passed, or 0 */
    size_t batch, uses;
};

struct reader {
    struct source *source;
    struct table_rows rows;
    struct header header;
    struct cells cells;
    ARRAY(struct label_state) labels;
    struct strbuf label;
    enum decimal_mark mark;
    bool padded; /* the header has a space after each separator, so the rows have too */
    ARRAY(struct progress) progress;
};

static void reader_deinit(struct reader *reader)
{
    cells_deinit(&reader->cells);
    table_rows_deinit(&reader->rows);
    free(reader->labels.items);
    for (size_t i = 0; i < reader->progress.count; i++)
        free(reader->progress.items[i].runs.items);
    strbuf_deinit(&reader->label);
    free(reader->progress.items);
}

static void advance(struct progress *progress, enum label_role role, struct number value)
{
    if (role == ROLE_BATCH) {
        free(progress->runs.items);
        *progress = (struct progress){.batch = progress->batch + 1};
    }
    if (role == ROLE_ROUND) {
        progress->round = value.kind == NUMBER_NATURAL ? value.as.natural : 0;
        progress->marked = true;
    }
}

static struct span cell_of(const struct reader *reader, enum column column)
{
    size_t place = reader->header.place[column];
    struct span cell = place < reader->cells.count ? reader->cells.items[place] : span_of("");
    return reader->padded ? span_trim(cell) : cell;
}

static bool enters_ratios(const char *metric)
{
    return starts_with(metric, PATH_PERF LABEL_SEPARATOR) || starts_with(metric, PATH_RTS) ||
           starts_with(metric, PATH_CACHEGRIND);
}

/* Without rounds, the figures of one run are told by their places alone. */
static struct error *check_place(struct progress *progress, struct label_state *state, uint64_t run)
{
    size_t place = state->batch == progress->batch ? state->uses : 0;
    state->batch = progress->batch;
    state->uses = place + 1;
    if (place == progress->runs.count)
        ARRAY_PUSH(progress->runs, run);
    return progress->runs.items[place] == run
               ? NULL
               : error_new("this is run %" PRIu64 ", where an earlier metric has run %" PRIu64
                           "; give these metrics the same runs in the same order, or their ratios "
                           "would mix runs",
                           run, progress->runs.items[place]);
}

/* Order carries meaning, so a sorted table would put figures in the wrong batch or round. */
static struct error *check_order(struct reader *reader, const struct label_info *label,
                                 struct label_state *state, struct number value)
{
    while (reader->progress.count <= label->benchmark)
        ARRAY_PUSH(reader->progress, (struct progress){0});
    struct progress *progress = &reader->progress.items[label->benchmark];
    advance(progress, label->role, value);
    uint64_t run;
    struct span cell = span_trim(cell_of(reader, RUN));
    cell.length -= span_ends(cell, ".0") ? 2 : 0; /* as pandas writes a column that has blanks */
    if (!natural_parse(cell, &run))
        return NULL;
    progress->loose = progress->loose || !progress->marked;
    if (progress->marked && (progress->loose || run != progress->round))
        return error_new("this row is not under the meta//run row of its run, as if the table had "
                         "been sorted; restore the order, or remove all meta rows");
    return !progress->marked && enters_ratios(label->metric) ? check_place(progress, state, run)
                                                             : NULL;
}

static uint32_t hash_nocase(struct span text)
{
    char lower[64];
    text = span_head(text, sizeof lower);
    for (size_t i = 0; i < text.length; i++)
        lower[i] = (char)tolower((unsigned char)text.data[i]);
    return span_hash((struct span){lower, text.length});
}

/* A label fixes its unit, so a row that claims another would be read a thousandfold wrong. */
static struct error *check_unit(struct span given, const char *metric, struct label_state *state)
{
    static const char *const symbols[] = {[UNIT_SECONDS] = "s",
                                          [UNIT_MILLISECONDS] = "ms",
                                          [UNIT_BYTES] = "B",
                                          [UNIT_MEBIBYTES] = "MiB"};
    uint32_t earlier = state->unit;
    if (!given.length || (state->unit = hash_nocase(given)) == earlier)
        return NULL;
    enum unit unit = metric_info(metric)->unit;
    uint64_t digits;
    if (natural_parse(given, &digits))
        return error_new("the unit is '%.*s', as if a comma had split the value; write numbers "
                         "with a decimal point and no grouping",
                         SPAN_ARG(given));
    if (unit == UNIT_NONE)
        return earlier
                   ? error_new("%s is in '%.*s' here, and in another unit above; convert the value",
                               metric, SPAN_ARG(given))
                   : NULL;
    if (span_is_nocase(given, unit_name(unit)) ||
        (unit < COUNT_OF(symbols) && symbols[unit] && span_is_nocase(given, symbols[unit])))
        return NULL;
    return error_new("%s is in %s, and not in '%.*s'; convert the value", metric, unit_name(unit),
                     SPAN_ARG(given));
}

static struct error *read_row(struct reader *reader, struct span line, struct results *results)
{
    if (span_equal(line, reader->header.line))
        return NULL; /* two files, joined */
    TRY(cells_split(&reader->cells, line, reader->header.separator));
    if (!reader->cells.count)
        return NULL;
    if (reader->cells.count > reader->header.width)
        return error_new("more columns than the header has; quote a cell that holds '%c'",
                         reader->header.separator);
    struct number value;
    TRY(cell_number(cell_of(reader, VALUE), reader->source->text, reader->header.separator,
                    reader->header.place[VALUE], &reader->mark, &value));
    strbuf_resize(&reader->label, 0);
    spreadsheet_read_cell(&reader->label, cell_of(reader, BENCHMARK));
    if (cell_of(reader, METRIC).length)
        strbuf_puts(&reader->label, LABEL_SEPARATOR);
    spreadsheet_read_cell(&reader->label, cell_of(reader, METRIC));
    uint32_t id;
    TRY(table_rows_add(&reader->rows, line, strbuf_span(&reader->label), value, &id));
    const struct label_info *label = &results->labels.items[id];
    while (reader->labels.count <= id)
        ARRAY_PUSH(reader->labels, (struct label_state){0});
    TRY(check_unit(span_trim(cell_of(reader, UNIT)), label->metric, &reader->labels.items[id]));
    return check_order(reader, label, &reader->labels.items[id], value);
}

struct error *csv_read(struct source *source, struct results *results)
{
    AUTO(reader_deinit) struct reader reader = {source, table_rows_of(source, results)};
    struct span rest = source->text;
    if (!find_header(&rest, &reader.header))
        return error_new("%s: no header with benchmark, metric and value", source->path);
    struct span above = span_between(source->text.data, reader.header.line.data);
    source->lossy = reader.header.has_other_columns || span_trim(above).length;
    reader.padded = span_find(reader.header.line, " ") && !reader.header.has_other_columns;
    struct span line;
    while (span_line(&rest, &line))
        TRY(source_error(source, line.data, read_row(&reader, line, results)));
    return NULL;
}

struct label_cells {
    char *opening;
    const char *unit;
    uint64_t uses;
    size_t batch; /* the batch in which it was last used */
};

static void describe_label(const struct results *results, const struct label_info *label,
                           struct label_cells *cells)
{
    struct strbuf text = {0};
    /* A label with an empty metric goes whole in the first cell, to keep a trailing empty part. */
    spreadsheet_write_cell(&text, *label->metric
                                      ? interner_span(&results->benchmarks, label->benchmark)
                                      : span_of(label->text));
    strbuf_putc(&text, ',');
    spreadsheet_write_cell(&text, span_of(label->metric));
    strbuf_putc(&text, ',');
    cells->opening = strbuf_take(&text);
    cells->unit = unit_name(metric_info(label->metric)->unit);
}

/* Whether each sample's batch has rounds; found backwards, since the markers may come later. */
static bool *find_marked(const struct results *results)
{
    bool *marked = xcalloc(results->samples.count, sizeof *marked);
    AUTO_FREE bool *ahead = xcalloc(results->benchmarks.entries.count, sizeof *ahead);
    for (size_t i = results->samples.count; i-- > 0;) {
        const struct label_info *label = sample_label(results, &results->samples.items[i]);
        if (label->role == ROLE_ROUND || label->role == ROLE_BATCH)
            ahead[label->benchmark] = label->role == ROLE_ROUND;
        marked[i] = ahead[label->benchmark];
    }
    return marked;
}

void csv_write(const struct results *results, FILE *out)
{
    size_t benchmarks = results->benchmarks.entries.count;
    AUTO_FREE struct label_cells *cells = xcalloc(results->labels.count, sizeof *cells);
    AUTO_FREE struct progress *progress = xcalloc(benchmarks, sizeof *progress);
    AUTO_FREE bool *rounds_ahead = find_marked(results);
    char number[NUMBER_TEXT_SIZE];
    fputs("benchmark,metric,run,value,unit\n", out);
    for (size_t i = 0; i < results->samples.count; i++) {
        const struct sample *sample = &results->samples.items[i];
        const struct label_info *label = sample_label(results, sample);
        struct label_cells *own = &cells[sample->label];
        if (!own->opening)
            describe_label(results, label, own);
        advance(&progress[label->benchmark], label->role, sample_number(sample));
        own->uses = own->batch == progress[label->benchmark].batch ? own->uses + 1 : 1;
        own->batch = progress[label->benchmark].batch;
        /* Without rounds, a figure's run is the number of times that its label has occurred. */
        uint64_t run = progress[label->benchmark].marked ? progress[label->benchmark].round
                       : rounds_ahead[i]                 ? 0
                                                         : own->uses;
        fputs(own->opening, out);
        if (run && (label->role == ROLE_FIGURE || label->role == ROLE_ROUND))
            fputs(number_format(number_natural(run), number).data, out);
        fprintf(out, ",%s,%s\n", number_format(sample_number(sample), number).data, own->unit);
    }
    for (size_t i = 0; i < results->labels.count; i++)
        free(cells[i].opening);
}
