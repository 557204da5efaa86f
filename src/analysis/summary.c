#include "ghc-perf/analysis/summary.h"

#include <math.h>

#include "ghc-perf/results/declared.h"
#include "ghc-perf/results/label.h"

double pool_coverage(const struct pool *pool, const char *metric)
{
    if (!starts_with(metric, PATH_PERF LABEL_SEPARATOR))
        return 0;
    AUTO_FREE char *name = xasprintf(PATH_COVERAGE "%s", metric + strlen(PATH_PERF));
    const struct column *column = pool_column(pool, name);
    double least = column ? 1 : 0;
    for (size_t i = 0; column && i < column->values.count; i++)
        least = fmin(least, column->values.items[i]);
    return least;
}

static int group_of(const struct figure *figure)
{
    return figure->derived ? 1 : figure->headline ? 0 : 2;
}

static int in_report_order(const void *a, const void *b)
{
    const struct figure *left = a;
    const struct figure *right = b;
    if (group_of(left) != group_of(right))
        return group_of(left) - group_of(right);
    return (left->rank > right->rank) - (left->rank < right->rank);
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
        /* Headlines go in the table's order, and otherwise figures keep the file's. */
        ARRAY_PUSH(summary->figures,
                   (struct figure){
                       .metric = column->metric,
                       .info = *info,
                       .rank = (headline ? metric_rank(info) << 24 : 0) + (unsigned)i,
                       .headline = headline,
                       .coverage = pool_coverage(pool, column->metric),
                       .values = stats_describe(column->values.items, column->values.count),
                   });
    }
    summary_derive(summary);
    summary_find_doubts(summary);
    if (summary->figures.count)
        qsort(summary->figures.items, summary->figures.count, sizeof(struct figure),
              in_report_order);
}

void summary_deinit(struct summary *summary)
{
    free(summary->figures.items);
    strvec_deinit(&summary->warnings);
    *summary = (struct summary){0};
}
