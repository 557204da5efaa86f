#include "ghc-perf/history/timeline/history_series.h"

#include "ghc-perf/results/label.h"
#include "ghc-perf/results/units.h"

void history_series_deinit(struct history_series *series)
{
    free(series->env);
    free(series->test);
    free(series->way);
    free(series->metric);
    free(series->label);
    free(series->readings.items);
    free(series->points.items);
    free(series->earlier.commit);
}

struct reading *history_series_last(const struct history_series *series)
{
    return &series->readings.items[series->readings.count - 1];
}

char *history_series_metric_title(const struct history_series *series)
{
    if (equal(series->metric, series->label))
        return human_metric_apart(series->label);
    return label_decoded(span_of(series->metric));
}

enum verdict history_series_verdict(const struct history_series *series, double change)
{
    return metric_verdict(&series->info, change > 0);
}

bool reading_has_changed(const struct history_series *series, const struct reading *reading)
{
    /* A fall is judged by the rise that would undo it. */
    double least_fall = series->threshold / (1 + series->threshold);
    return reading->change > series->threshold || reading->change < -least_fall;
}

size_t change_point_gap(const struct change_point *point, const struct commits *commits)
{
    size_t gap = point->gap_before_list;
    uint32_t ancestor = commits->items[point->commit].parent;
    while (ancestor != point->last_before && ancestor != NO_COMMIT) {
        gap++;
        ancestor = commits->items[ancestor].parent;
    }
    return gap;
}
