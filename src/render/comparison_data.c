/* A comparison for scripts, spreadsheets and the page. docs/compare.md lists the keys. */
#include "render/comparison_data.h"

#include <math.h>

#include "ghc-perf/base/json.h"
#include "ghc-perf/render/heap.h"
#include "ghc-perf/results/encodings/safe_cell.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/units.h"
#include "render/comparison_text.h"
#include "render/page.h"

static const char *stage_name(enum stage stage)
{
    return stage == STAGE_COMPILING ? "compile" : "run";
}

static json_t *row_json(const struct compare_row *row)
{
    const struct judgement *judgement = &row->judgement;
    json_t *object = json_object();
    json_object_set_new(object, "benchmark", json_text(row->benchmark));
    json_object_set_new(object, "metric", json_text(row->rule->metric));
    json_object_set_new(object, "file", json_text(row->side->name));
    json_object_set_new(object, "base", json_figure(judgement->base));
    json_object_set_new(object, "new", json_figure(judgement->new));
    json_object_set_new(object, "change", json_figure(judgement->change));
    json_object_set_new(object, "low", json_figure(judgement->low));
    json_object_set_new(object, "high", json_figure(judgement->high));
    json_object_set_new(object, "verdict", json_text(verdict_name(judgement->verdict)));
    json_object_set_new(object, "unit", json_text(metric_unit_name(row->info)));
    json_object_set_new(object, "difference", json_figure(judgement->new - judgement->base));
    json_object_set_new(object, "threshold", json_figure(judgement->threshold));
    json_object_set_new(object, "p", json_figure(judgement->difference.chance));
    json_object_set_new(object, "runs_needed", json_figure(judgement->runs_needed));
    json_object_set_new(object, "paired", json_boolean(judgement->difference.paired));
    json_object_set_new(object, "runs", json_integer((json_int_t)judgement->difference.count));
    json_object_set_new(object, "estimate", json_boolean(row->estimated));
    json_object_set_new(object, "mean_change", json_figure(judgement->mean_change));
    json_object_set_new(object, "mean_low", json_figure(judgement->mean_low));
    json_object_set_new(object, "mean_high", json_figure(judgement->mean_high));
    json_object_set_new(object, "mean_p", json_figure(judgement->of_means.chance));
    json_object_set_new(object, "by_means", json_boolean(judgement->by_means));
    json_object_set_new(object, "base_runs", json_integer((json_int_t)judgement->base_runs));
    json_object_set_new(object, "new_runs", json_integer((json_int_t)judgement->new_runs));
    json_object_set_new(object, "stage", json_text(stage_name(row->stage)));
    return object;
}

static json_t *mean_json(const struct geometric_mean *mean)
{
    json_t *object = json_object();
    json_object_set_new(object, "metric", json_text(mean->metric));
    json_object_set_new(object, "file", json_text(mean->side->name));
    json_object_set_new(object, "change", json_figure(mean->change));
    json_object_set_new(object, "mean_change", json_figure(mean->mean_change));
    json_object_set_new(object, "benchmarks", json_integer((json_int_t)mean->benchmarks));
    json_object_set_new(object, "stage", json_text(stage_name(mean->stage)));
    json_object_set_new(object, "modules",
                        json_figure(mean->modules ? (double)mean->modules : NAN));
    return object;
}

json_t *comparison_json(const struct comparison *comparison)
{
    json_t *rows = json_array();
    json_t *means = json_array();
    for (size_t i = 0; i < comparison->rows.count; i++)
        json_array_append_new(rows, row_json(&comparison->rows.items[i]));
    for (size_t i = 0; i < comparison->means.count; i++)
        json_array_append_new(means, mean_json(&comparison->means.items[i]));
    json_t *heaps = json_array();
    for (size_t i = 0; i < comparison->heaps.count; i++) {
        const struct compared_heap *heap = &comparison->heaps.items[i];
        json_array_append_new(heaps,
                              json_pack("{so so so}", "benchmark", json_text(heap->benchmark),
                                        "file", json_text(heap->side->name), "classes",
                                        byte_changes_json(&heap->classes)));
    }
    return json_pack("{so ss sf so so so so}", "base_file", json_text(comparison->sides->name),
                     "verdict", verdict_name(comparison->verdict), "confidence", 0.95, "rows", rows,
                     "geomeans", means, "heaps", heaps, "warnings",
                     json_texts(&comparison->warnings));
}

static void add_text_cell(struct strbuf *out, const char *text)
{
    AUTO_STRBUF(encoded);
    label_encode_part(&encoded, span_of(text));
    safe_cell_write(out, strbuf_span(&encoded));
    strbuf_putc(out, ',');
}

static void add_figure_cells(struct strbuf *out, const double *figures, size_t count)
{
    char number[NUMBER_TEXT_SIZE];
    for (size_t i = 0; i < count; i++)
        strbuf_printf(out, "%s,",
                      isfinite(figures[i]) ? number_format(number_real(figures[i]), number).data
                                           : "");
}

void comparison_render_csv(struct strbuf *out, const struct comparison *comparison)
{
    strbuf_puts(out, "benchmark,metric,file,base,new,change,low,high,verdict,unit,"
                     "runs,base_runs,new_runs,runs_needed,mean_change,mean_low,mean_high\n");
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct compare_row *row = &comparison->rows.items[i];
        const struct judgement *judgement = &row->judgement;
        const double figures[] = {judgement->base, judgement->new, judgement->change,
                                  judgement->low, judgement->high};
        const double more[] = {(double)judgement->difference.count,
                               (double)judgement->base_runs,
                               (double)judgement->new_runs,
                               judgement->runs_needed,
                               judgement->mean_change,
                               judgement->mean_low,
                               judgement->mean_high};
        add_text_cell(out, row->benchmark);
        safe_cell_write(out, span_of(row->rule->metric));
        strbuf_putc(out, ',');
        add_text_cell(out, row->side->name);
        add_figure_cells(out, figures, COUNT_OF(figures));
        strbuf_printf(out, "%s,", verdict_name(judgement->verdict));
        add_text_cell(out, metric_unit_name(row->info));
        add_figure_cells(out, more, COUNT_OF(more));
        out->data[out->length - 1] = '\n';
    }
}

void comparison_render_page(struct strbuf *out, const struct comparison *comparison)
{
    json_t *data = comparison_json(comparison);
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct compare_row *row = &comparison->rows.items[i];
        AUTO_STRVEC(cells);
        AUTO_FREE char *remark = comparison_row_remark(row);
        AUTO_FREE char *made = runs_text(row->judgement.base_runs, row->judgement.new_runs);
        comparison_row_cells(row, &cells);
        json_object_update_new(json_array_get(json_object_get(data, "rows"), i),
                               json_pack("{so so so}", "cells", json_texts(&cells), "remark",
                                         json_text(remark), "made", json_text(made)));
    }
    for (size_t i = 0; i < comparison->means.count; i++) {
        AUTO_STRVEC(cells);
        comparison_mean_cells(&comparison->means.items[i], &cells);
        json_object_set_new(json_array_get(json_object_get(data, "geomeans"), i), "cells",
                            json_texts(&cells));
    }
    AUTO_FREE char *closing = comparison_closing(comparison);
    AUTO_FREE char *title = xasprintf("Comparison with %s", comparison->sides->name);
    json_object_set_new(data, "closing", json_text(closing));
    page_render(out, title, SCRIPT_COMPARISON, data);
}
