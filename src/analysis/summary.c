#include "ghc-perf/analysis/summary.h"

#include <math.h>

#include "analysis/summary_parts.h"
#include "ghc-perf/results/declared.h"
#include "ghc-perf/stats/distribution.h"

enum figure_group { GROUP_HEADLINE, GROUP_DERIVED, GROUP_OTHER };

static enum figure_group group_of(const struct figure *figure)
{
    if (figure->derived)
        return GROUP_DERIVED;
    return figure->headline ? GROUP_HEADLINE : GROUP_OTHER;
}

static int in_report_order(const void *a, const void *b)
{
    const struct figure *left = a;
    const struct figure *right = b;
    if (group_of(left) != group_of(right))
        return group_of(left) < group_of(right) ? -1 : 1;
    return (left->rank > right->rank) - (left->rank < right->rank);
}

/* Headlines go in the order of the table of metrics. Other figures keep the order of the file. */
static unsigned rank_of(const struct metric_info *info, size_t column)
{
    enum { COLUMN_BITS = 24 };
    unsigned row = info->flags & METRIC_HEADLINE ? metric_rank(info) : 0;
    return (row << COLUMN_BITS) + (unsigned)column;
}

struct series_values {
    const char *metric;
    size_t runs;
    ARRAY(double) values;
};

static void add_series(struct summary *summary)
{
    AUTO(interner_deinit) struct interner metrics = {0};
    ARRAY(struct series_values) by_metric = {0};
    for (size_t i = 0; i < summary->pool->batches.count; i++) {
        const struct batch *batch = summary->pool->batches.items[i];
        for (size_t j = 0; j < batch->series.count; j++) {
            const struct series *series = &batch->series.items[j];
            uint32_t id = interner_add(&metrics, span_of(series->metric));
            if (id >= by_metric.count)
                ARRAY_PUSH(by_metric, (struct series_values){.metric = series->metric});
            by_metric.items[id].runs++;
            for (size_t k = 0; k < series->points.count; k++)
                ARRAY_PUSH(by_metric.items[id].values, series->points.items[k].value);
        }
    }
    for (size_t i = 0; i < by_metric.count; i++) {
        struct series_values *each = &by_metric.items[i];
        struct series_summary series = {
            .metric = each->metric,
            .unit = metric_info(each->metric)->unit,
            .runs = each->runs,
            .values = stats_describe(each->values.items, each->values.count),
        };
        ARRAY_PUSH(summary->series, series);
        free(each->values.items);
    }
    free(by_metric.items);
}

static void take_own_spread(struct figure *figure, const struct pool *pool,
                            const struct column *column)
{
    AUTO_FREE struct estimate *estimate = pool_estimates(pool, column);
    if (isnan(estimate->deviation))
        return;
    figure->has_own_spread = true;
    figure->values.deviation = estimate->deviation;
    figure->values.margin = NAN;
    if (estimate->runs > 1)
        figure->values.margin = t_critical(0.05, estimate->runs - 1) * estimate_error(*estimate);
}

void summary_init(struct summary *summary, const struct pool *pool)
{
    *summary = (struct summary){.pool = pool};
    for (size_t i = 0; i < pool->columns.count; i++) {
        const struct column *column = &pool->columns.items[i];
        const struct metric_info *info = batch_metric_info(pool->batches.items[0], column->metric);
        bool headline = info->flags & METRIC_HEADLINE;
        if (info->flags & METRIC_HIDDEN)
            continue;
        struct figure figure = {
            .metric = column->metric,
            .info = *info,
            .rank = rank_of(info, i),
            .headline = headline,
            .coverage = pool_coverage(pool, column->metric),
            .values = stats_describe(column->values.items, column->values.count),
        };
        if (column->values.count == 1)
            take_own_spread(&figure, pool, column);
        ARRAY_PUSH(summary->figures, figure);
    }
    summary_add_ratios(summary);
    add_series(summary);
    summary_add_warnings(summary);
    if (summary->figures.count)
        qsort(summary->figures.items, summary->figures.count, sizeof(struct figure),
              in_report_order);
}

void summary_deinit(struct summary *summary)
{
    free(summary->figures.items);
    free(summary->series.items);
    strvec_deinit(&summary->warnings);
    *summary = (struct summary){0};
}
