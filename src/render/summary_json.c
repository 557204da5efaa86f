/* The summary for scripts. docs/summary.md lists the keys. */
#include <math.h>

#include "ghc-perf/base/json.h"
#include "ghc-perf/render/summary.h"
#include "ghc-perf/results/context.h"

static json_t *figure_json(const struct figure *figure)
{
    const struct description *values = &figure->values;
    bool has_spread = values->count > 1 || figure->has_own_spread;
    double margin = has_spread ? values->margin : NAN;
    double deviation = has_spread ? values->deviation : NAN;
    bool is_estimate = figure->coverage > 0;
    json_t *object = json_object();
    json_object_set_new(object, figure->derived ? "name" : "metric", json_text(figure->metric));
    json_object_set_new(object, "unit", json_text(metric_unit_name(&figure->info)));
    json_object_set_new(object, "count", json_integer((json_int_t)values->count));
    json_object_set_new(object, "mean", json_figure(values->mean));
    json_object_set_new(object, "low", json_figure(values->mean - margin));
    json_object_set_new(object, "high", json_figure(values->mean + margin));
    json_object_set_new(object, "median", json_figure(values->median));
    json_object_set_new(object, "stddev", json_figure(deviation));
    json_object_set_new(object, "min", json_figure(values->min));
    json_object_set_new(object, "max", json_figure(values->max));
    json_object_set_new(object, "headline", json_boolean(figure->headline));
    json_object_set_new(object, "estimate", json_boolean(is_estimate));
    json_object_set_new(object, "coverage", json_figure(is_estimate ? figure->coverage : NAN));
    return object;
}

static json_t *series_json(const struct series_summary *series)
{
    json_t *object = json_object();
    json_object_set_new(object, "metric", json_text(series->metric));
    json_object_set_new(object, "unit", json_text(unit_name(series->unit)));
    json_object_set_new(object, "runs", json_integer((json_int_t)series->runs));
    json_object_set_new(object, "count", json_integer((json_int_t)series->values.count));
    json_object_set_new(object, "min", json_figure(series->values.min));
    json_object_set_new(object, "median", json_figure(series->values.median));
    json_object_set_new(object, "max", json_figure(series->values.max));
    return object;
}

static json_t *batch_json(const struct batch *batch)
{
    json_t *context = json_object();
    for (size_t i = 0; i < batch->context.count; i++) {
        json_auto_t *key = json_text(batch->context.items[i].name);
        if (!json_object_get(context, json_string_value(key)))
            json_object_set_new(context, json_string_value(key), json_array());
        json_array_append_new(json_object_get(context, json_string_value(key)),
                              json_text(batch->context.items[i].value));
    }
    return json_pack("{so so}", "id", json_text(batch->id), "context", context);
}

json_t *summary_json(const struct summary *summary)
{
    const struct pool *pool = summary->pool;
    json_t *metrics = json_array();
    json_t *derived = json_array();
    json_t *batches = json_array();
    for (size_t i = 0; i < summary->figures.count; i++)
        json_array_append_new(summary->figures.items[i].derived ? derived : metrics,
                              figure_json(&summary->figures.items[i]));
    for (size_t i = 0; i < pool->batches.count; i++)
        json_array_append_new(batches, batch_json(pool->batches.items[i]));
    json_t *series = json_array();
    for (size_t i = 0; i < summary->series.count; i++)
        json_array_append_new(series, series_json(&summary->series.items[i]));
    size_t failures = pool_context_count(pool, KEY_FAILED_RUN);
    json_t *object = json_object();
    json_object_set_new(object, "benchmark", json_text(pool->benchmark));
    json_object_set_new(object, "runs", json_integer((json_int_t)pool_runs(pool)));
    json_object_set_new(object, "failed", json_integer((json_int_t)failures));
    json_object_set_new(object, "partial", json_boolean(pool_context(pool, KEY_INTERRUPTED)));
    json_object_set_new(object, "confidence", json_real(0.95));
    json_object_set_new(object, "metrics", metrics);
    json_object_set_new(object, "derived", derived);
    json_object_set_new(object, "series", series);
    json_object_set_new(object, "batches", batches);
    json_object_set_new(object, "warnings", json_texts(&summary->warnings));
    return object;
}
