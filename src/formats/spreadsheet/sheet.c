#include "formats/spreadsheet/sheet.h"

#include <ctype.h>
#include <strings.h>

#include "ghc-perf/base/text.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/metric.h"

struct sheet sheet_of(struct source_file *source, struct results *results, char separator,
                      size_t value_column)
{
    return (struct sheet){
        .source = source,
        .results = results,
        .separator = separator,
        .value_column = value_column,
        .has_metrics = span_find(source->text, LABEL_SEPARATOR) != NULL,
    };
}

void sheet_deinit(struct sheet *sheet)
{
    cells_deinit(&sheet->cells);
    row_order_deinit(&sheet->order);
}

struct span sheet_cell(const struct sheet *sheet, size_t column)
{
    return column < sheet->cells.count ? sheet->cells.items[column] : span_of("");
}

static void warn_once(struct sheet *sheet, struct span line, const char *message)
{
    if (!sheet->warned)
        source_file_warn(sheet->source, line.data, message);
    sheet->warned = true;
}

static bool is_miscased(const char *metric)
{
    static const char meta[] = PATH_META LABEL_SEPARATOR;
    if (strncasecmp(metric, meta, strlen(meta)) == 0)
        return !starts_with(metric, meta);
    return metric_is_miscased(metric);
}

/* Checks a label at its first row. TEXT is the label as the file spells it. */
static struct error *check_label(struct sheet *sheet, struct span line, struct span text,
                                 const char *metric)
{
    if (is_miscased(metric))
        return error_new("'%s' is one of ghc-perf's labels in another letter case; restore that",
                         metric);
    /* A file may consist of bare names. Among labels that have metrics, one is suspect. */
    if (!*metric && (span_is_nocase(text, "total") || sheet->has_metrics))
        warn_once(sheet, line,
                  "this row is read as a figure, but names no metric; if it is a title or a total, "
                  "remove it");
    if (!utf8_is_valid(text))
        warn_once(sheet, line,
                  "this name is not UTF-8, and will not match itself in other files; save the file "
                  "as UTF-8");
    return NULL;
}

/* Only our own files have rounds, and we end every line, so such a file may have been cut short. */
static bool may_be_cut_short(const struct sheet *sheet, struct span line)
{
    bool is_unended = span_end(line) == span_end(sheet->source->text);
    return sheet->order.rounds && is_unended && isdigit((unsigned char)span_end(line)[-1]);
}

struct error *sheet_add_row(struct sheet *sheet, struct span line, struct span text,
                            const uint64_t *stated_run)
{
    struct number value;
    TRY(cell_number(sheet_cell(sheet, sheet->value_column), sheet->source->text, sheet->separator,
                    sheet->value_column, &sheet->mark, &value));
    size_t known_labels = sheet->results->labels.count;
    uint32_t label = results_foreign_label(sheet->results, text);
    results_add(sheet->results, label, value);
    if (label == known_labels)
        TRY(check_label(sheet, line, text, sheet->results->labels.items[label].metric));
    if (may_be_cut_short(sheet, line))
        warn_once(sheet, line,
                  "this line has no end; if the file was cut short, its last figure is wrong");
    const char *warning = NULL;
    size_t row = sheet->results->samples.count - 1;
    TRY(row_order_check(&sheet->order, sheet->results, row, stated_run, &warning));
    if (warning)
        warn_once(sheet, line, warning);
    return NULL;
}
