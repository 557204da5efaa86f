/* Results as label<TAB>number lines, which is all that nofib-compare reads. */
#include "ghc-perf/results/encodings/cells.h"
#include "ghc-perf/results/label.h"
#include "results/table_rows.h"

static bool is_sample(const struct cells *cells)
{
    enum decimal_mark point = DECIMAL_POINT;
    struct number number;
    return cells->count >= 2 &&
           (span_find(cells->items[0], LABEL_SEPARATOR) ||
            (cells->count == 2 &&
             !failed(cell_number(cells->items[1], span_of(""), '\t', 1, &point, &number))));
}

/* A broken sample must be reported, and not passed over as a title. */
static bool is_broken_sample(struct span line)
{
    const char *space = memrchr(line.data, ' ', line.length);
    struct number number;
    bool has_label = span_find(line, LABEL_SEPARATOR) && !span_starts(line, LABEL_SEPARATOR) &&
                     !span_starts(line, "#") && !span_find(line, "://");
    return span_find(line, "//run//") || span_find(line, "//meta//") ||
           (has_label &&
            (span_ends(line, "\t") ||
             (space && number_parse(span_between(space + 1, span_end(line)), &number))));
}

/* The line of the first sample, or NULL. */
static const char *first_sample(struct span text)
{
    AUTO(cells_deinit) struct cells cells = {0};
    struct span line;
    for (size_t seen = 0; seen <= MOST_HEADING_LINES && span_line(&text, &line);) {
        bool split = !failed(cells_split(&cells, line, '\t'));
        if ((split && is_sample(&cells)) || is_broken_sample(line))
            return line.data;
        seen += !split || cells.count;
    }
    return NULL;
}

bool tsv_recognise(struct span text)
{
    return first_sample(text) != NULL;
}

struct reader {
    struct source *source;
    struct table_rows rows;
    struct cells cells;
    enum decimal_mark mark;
};

static struct error *read_line(struct reader *reader, struct span line)
{
    struct cells *cells = &reader->cells;
    TRY(cells_split(cells, line, '\t'));
    if (!cells->count)
        return NULL;
    if (cells->count == 1 && span_starts(line, "#")) {
        reader->source->lossy = true;
        return NULL;
    }
    if (cells->count != 2)
        return error_new("expected a label, a tab and a number, but found %zu column%s",
                         cells->count, cells->count == 1 ? "" : "s");
    struct number value;
    TRY(cell_number(cells->items[1], reader->source->text, '\t', 1, &reader->mark, &value));
    uint32_t id;
    return table_rows_add(&reader->rows, line, cells->items[0], value, &id);
}

struct error *tsv_read(struct source *source, struct results *results)
{
    const char *first = first_sample(source->text);
    struct span rest = first ? span_between(first, span_end(source->text)) : source->text;
    source->lossy = span_trim(span_between(source->text.data, rest.data)).length > 0;
    struct reader reader = {source, table_rows_of(source, results)};
    struct error *error = NULL;
    struct span line = rest;
    while (!error && span_line(&rest, &line))
        error = read_line(&reader, line);
    cells_deinit(&reader.cells);
    table_rows_deinit(&reader.rows);
    return source_error(source, line.data, error);
}

void tsv_write(const struct results *results, FILE *out)
{
    char number[NUMBER_TEXT_SIZE];
    for (size_t i = 0; i < results->samples.count; i++) {
        const struct sample *sample = &results->samples.items[i];
        fputs(sample_label(results, sample)->text, out);
        fputc('\t', out);
        fputs(number_format(sample_number(sample), number).data, out);
        fputc('\n', out);
    }
}
