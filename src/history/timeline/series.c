/* What the readings of one series come to. */
#include <math.h>

#include "ghc-perf/history/timeline/timeline.h"
#include "ghc-perf/stats/change_points.h"
#include "ghc-perf/stats/describe.h"

/* Until a series is long enough to show its noise, that of a time is taken to be this. */
#define ASSUMED_NOISE 0.022
/* Two readings of one level differ by more than this many deviations once in a thousand. */
#define THRESHOLD_IN_DEVIATIONS (3.3 * M_SQRT2)

float change_between(double before, double after)
{
    return after == before ? 0 : (float)((after - before) / fabs(before));
}

static void find_changes(struct history_series *series, const struct commits *commits)
{
    struct reading *reading = series->readings.items;
    uint32_t first = reading->commit;
    size_t span = series->readings.items[series->readings.count - 1].commit - first + 1;
    AUTO_FREE double *latest =
        xcalloc(span, sizeof *latest); /* the mean at each commit, or its ancestor's */
    for (uint32_t i = 0; i < span; i++) {
        uint32_t parent = commits->items[first + i].parent;
        latest[i] = parent != NO_COMMIT && parent >= first ? latest[parent - first] : NAN;
        if (reading->commit != first + i)
            continue;
        reading->change = change_between(latest[i], reading->mean);
        latest[i] = reading++->mean;
    }
}

/* The readings on the main line, on a scale where a difference is a fraction. */
struct mainline {
    const struct reading **readings;
    double *values;
    size_t count;
    double uncertainty; /* the typical standard error of one */
};

static void mainline_init(struct mainline *line, const struct history_series *series,
                          const struct commits *commits)
{
    size_t most = series->readings.count + 1;
    *line = (struct mainline){xcalloc(most, sizeof(struct reading *)),
                              xcalloc(most, sizeof *line->values)};
    bool positive = true;
    double size = 0;
    if (series->earlier.commit) {
        line->readings[line->count++] = &series->earlier.reading;
        positive = series->earlier.reading.mean > 0;
        size = fabs(series->earlier.reading.mean) / (double)most;
    }
    for (const struct reading *reading = series->readings.items;
         reading < series->readings.items + series->readings.count; reading++) {
        if (commits->items[reading->commit].mainline)
            line->readings[line->count++] = reading;
        positive = positive && reading->mean > 0;
        size += fabs(reading->mean) / (double)series->readings.count;
    }
    for (size_t i = 0; i < line->count; i++) {
        const struct reading *reading = line->readings[i];
        line->values[i] = positive ? log(reading->mean) : size > 0 ? reading->mean / size : 0;
        if (reading->samples > 2 && size > 0)
            line->uncertainty +=
                reading->margin / (positive ? reading->mean : size) / 3 / (double)line->count;
    }
}

static double mean_between(const struct mainline *line, size_t start, size_t end)
{
    double first = line->readings[start]->mean;
    double sum = 0;
    for (size_t i = start; i < end; i++)
        sum += line->readings[i]->mean - first;
    return first + sum / (double)(end - start);
}

static void find_points(struct history_series *series, const struct mainline *line, double noise,
                        double least)
{
    struct levels levels;
    stats_find_levels(line->values, line->count, noise, least,
                      !(series->info.flags & METRIC_STEADY), &levels);
    for (size_t i = 1; i < levels.count; i++) {
        size_t start = levels.items[i].start;
        double step = levels.items[i].mean - levels.items[i - 1].mean;
        bool open = true;
        for (size_t later = i + 1; open && later < levels.count; later++)
            open = (levels.items[later].mean - levels.items[i - 1].mean) / step > 0.5;
        uint32_t last_before = line->readings[start - 1]->commit;
        size_t end = i + 1 < levels.count ? levels.items[i + 1].start : line->count;
        ARRAY_PUSH(series->points,
                   (struct change_point){
                       .commit = line->readings[start]->commit,
                       .last_before = last_before,
                       .before = mean_between(line, levels.items[i - 1].start, start),
                       .after = mean_between(line, start, end),
                       .gap_before_list = last_before == NO_COMMIT ? series->earlier.gap : 0,
                       .open = open});
    }
    free(levels.items);
}

void series_analyse(struct history_series *series, const struct commits *commits)
{
    find_changes(series, commits);
    series_find_levels(series, commits);
}

void series_find_levels(struct history_series *series, const struct commits *commits)
{
    bool steady = series->info.flags & METRIC_STEADY;
    double least = metric_threshold(&series->info);
    struct mainline line;
    series->points.count = 0;
    mainline_init(&line, series, commits);
    series->noise = stats_noise(line.values, line.count, steady);
    double noise = fmax(isnan(series->noise) && !steady ? ASSUMED_NOISE : series->noise,
                        fmax(line.uncertainty, least / 8));
    series->threshold = fmax(expm1(THRESHOLD_IN_DEVIATIONS * noise), least);
    if (line.count > 1)
        find_points(series, &line, noise, least);
    free(line.readings);
    free(line.values);
}

enum verdict series_verdict(const struct history_series *series, double change)
{
    return metric_verdict(&series->info, change > 0);
}

bool reading_has_changed(const struct history_series *series, const struct reading *reading)
{
    /* A fall is judged by the rise that would undo it. */
    double change = reading->change;
    return change > series->threshold || change < -series->threshold / (1 + series->threshold);
}

size_t change_point_gap(const struct change_point *point, const struct commits *commits)
{
    size_t gap = point->gap_before_list;
    for (uint32_t at = commits->items[point->commit].parent;
         at != point->last_before && at != NO_COMMIT; at = commits->items[at].parent)
        gap++;
    return gap;
}

static int by_commit(const void *a, const void *b)
{
    const struct placed_point *left = a;
    const struct placed_point *right = b;
    return left->point->commit != right->point->commit
               ? (left->point->commit < right->point->commit ? -1 : 1)
               : (left->series > right->series) - (left->series < right->series);
}

struct placed_point *timeline_points(const struct timeline *timeline, size_t *count)
{
    ARRAY(struct placed_point) points = {0};
    for (size_t i = 0; i < timeline->series.count; i++)
        for (size_t j = 0; j < timeline->series.items[i].points.count; j++)
            ARRAY_PUSH(points, (struct placed_point){&timeline->series.items[i],
                                                     &timeline->series.items[i].points.items[j]});
    if (points.count)
        qsort(points.items, points.count, sizeof *points.items, by_commit);
    *count = points.count;
    return points.count ? points.items : xcalloc(1, sizeof *points.items);
}
