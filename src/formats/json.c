/* The JSON format of results. results/encodings/json.c reads and writes it. */
#include "formats/spreadsheet/order.h"
#include "ghc-perf/base/cells.h"
#include "ghc-perf/formats/format.h"

/* Whether LINE, of the file TEXT, has a number after its first tab. */
static bool is_tsv_row(struct span line, struct span text)
{
    AUTO(cells_deinit) struct cells cells = {0};
    enum decimal_mark mark = DECIMAL_UNKNOWN;
    struct number number;
    if (failed(cells_split(&cells, line, '\t')) || cells.count != 2)
        return false;
    return !failed(cell_number(cells.items[1], text, '\t', 1, &mark, &number));
}

static bool recognise(struct span text)
{
    struct span rest = span_trim(text);
    if (!span_eat(&rest, "["))
        return false;
    rest = span_trim(rest);
    if (!rest.length || span_is(rest, "]"))
        return true;
    /* A TSV file starts with [[ too, if the name of its first benchmark does. */
    struct span line;
    span_line(&rest, &line);
    return span_starts(line, "[") && !is_tsv_row(line, text);
}

static struct error *read_samples(struct source_file *source, struct results *results)
{
    TRY(json_read(source, results));
    row_order_warn_if_sorted(source, results);
    return NULL;
}

const struct format json_format = {
    .name = "json",
    .description = "JSON results",
    .extension = ".json",
    .lossless = true,
    .recognise = recognise,
    .read = read_samples,
    .write = json_write,
};
