/* The summary for scripts. docs/summary.md lists the keys. */
#include <math.h>

#include "ghc-perf/base/json.h"
#include "ghc-perf/render/summary.h"
#include "ghc-perf/results/context.h"

static json_t *figure_json(const struct figure *figure)
{
    const struct description *values = &figure->values;
    double margin = values->count > 1 ? values->margin : NAN;
    return json_pack("{so so sI so so so so so so so sb sb so}",
                     figure->derived ? "name" : "metric", json_text(figure->metric), "unit",
                     json_text(metric_unit_name(&figure->info)), "count", (json_int_t)values->count,
                     "mean", json_figure(values->mean), "low", json_figure(values->mean - margin),
                     "high", json_figure(values->mean + margin), "median",
                     json_figure(values->median), "stddev",
                     json_figure(values->count > 1 ? values->deviation : NAN), "min",
                     json_figure(values->min), "max", json_figure(values->max), "headline",
                     figure->headline, "estimate", figure->coverage > 0, "coverage",
                     json_figure(figure->coverage > 0 ? figure->coverage : NAN));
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
    return json_pack("{so sI sI sb sf so so so so}", "benchmark", json_text(pool->benchmark),
                     "runs", (json_int_t)pool_runs(pool), "failed",
                     (json_int_t)pool_context_count(pool, KEY_FAILED_RUN), "partial",
                     pool_context(pool, KEY_INTERRUPTED) != NULL, "confidence", 0.95, "metrics",
                     metrics, "derived", derived, "batches", batches, "warnings",
                     json_texts(&summary->warnings));
}
