/* A comparison for scripts, spreadsheets and the page. docs/compare.md lists the keys. */
#include <math.h>

#include "ghc-perf/base/json.h"
#include "ghc-perf/render/comparison.h"
#include "ghc-perf/render/page.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/spreadsheet.h"
#include "ghc-perf/results/units.h"

static json_t *row_json(const struct compare_row *row)
{
    const struct judgement *judgement = &row->judgement;
    return json_pack(
        "{so so so so so so so so ss so so so so so sb sI sb}", "benchmark",
        json_text(row->benchmark), "metric", json_text(row->rule->metric), "file",
        json_text(row->side->name), "base", json_figure(judgement->base), "new",
        json_figure(judgement->new), "change", json_figure(judgement->change), "low",
        json_figure(judgement->low), "high", json_figure(judgement->high), "verdict",
        verdict_name(judgement->verdict), "unit", json_text(metric_unit_name(row->info)),
        "difference", json_figure(judgement->new - judgement->base), "threshold",
        json_figure(judgement->threshold), "p", json_figure(judgement->difference.chance),
        "runs_needed", json_figure(judgement->runs_needed), "paired", judgement->difference.paired,
        "runs", (json_int_t)judgement->difference.count, "estimate", row->estimated);
}

json_t *comparison_json(const struct comparison *comparison)
{
    json_t *rows = json_array();
    json_t *means = json_array();
    for (size_t i = 0; i < comparison->rows.count; i++)
        json_array_append_new(rows, row_json(&comparison->rows.items[i]));
    for (size_t i = 0; i < comparison->means.count; i++) {
        const struct geometric_mean *mean = &comparison->means.items[i];
        json_array_append_new(
            means, json_pack("{so so so sI}", "metric", json_text(mean->rule->metric), "file",
                             json_text(mean->side->name), "change", json_figure(mean->change),
                             "benchmarks", (json_int_t)mean->benchmarks));
    }
    return json_pack("{so ss sf so so so}", "base_file", json_text(comparison->sides->name),
                     "verdict", verdict_name(comparison->verdict), "confidence", 0.95, "rows", rows,
                     "geomeans", means, "warnings", json_texts(&comparison->warnings));
}

static void add_text_cell(struct strbuf *out, const char *text)
{
    AUTO_STRBUF(encoded);
    label_encode_part(&encoded, span_of(text));
    spreadsheet_write_cell(out, strbuf_span(&encoded));
    strbuf_putc(out, ',');
}

void comparison_render_csv(struct strbuf *out, const struct comparison *comparison)
{
    char number[NUMBER_TEXT_SIZE];
    strbuf_puts(out, "benchmark,metric,file,base,new,change,low,high,verdict,unit\n");
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct compare_row *row = &comparison->rows.items[i];
        const double figures[] = {row->judgement.base, row->judgement.new, row->judgement.change,
                                  row->judgement.low, row->judgement.high};
        add_text_cell(out, row->benchmark);
        spreadsheet_write_cell(out, span_of(row->rule->metric));
        strbuf_putc(out, ',');
        add_text_cell(out, row->side->name);
        for (size_t j = 0; j < COUNT_OF(figures); j++)
            strbuf_printf(out, "%s,",
                          isfinite(figures[j]) ? number_format(number_real(figures[j]), number).data
                                               : "");
        strbuf_printf(out, "%s,", verdict_name(row->judgement.verdict));
        add_text_cell(out, metric_unit_name(row->info));
        out->data[out->length - 1] = '\n';
    }
}

void comparison_render_page(struct strbuf *out, const struct comparison *comparison)
{
    json_t *data = comparison_json(comparison);
    for (size_t i = 0; i < comparison->rows.count; i++) {
        AUTO_STRVEC(cells);
        comparison_row_cells(&comparison->rows.items[i], &cells);
        json_object_set_new(json_array_get(json_object_get(data, "rows"), i), "cells",
                            json_texts(&cells));
    }
    AUTO_FREE char *closing = comparison_closing(comparison);
    AUTO_FREE char *title = xasprintf("Comparison with %s", comparison->sides->name);
    json_object_set_new(data, "closing", json_text(closing));
    page_render(out, title, SCRIPT_COMPARISON, data);
}
