#include "history/timeline/levels.h"

#include <math.h>

#include "ghc-perf/stats/change_points.h"
#include "ghc-perf/stats/describe.h"
#include "history/timeline/lasting.h"

/* Until a history series is long enough to show its noise, that of a time is taken to be this. */
#define ASSUMED_NOISE 0.022
/* Two readings of one level differ by more than this many deviations once in a thousand. */
#define THRESHOLD_IN_DEVIATIONS (3.3 * M_SQRT2)
/* With the few samples that a commit usually has, a margin is about this many standard errors. */
#define STANDARD_ERRORS_IN_MARGIN 3
/* The noise is never taken to be less than this part of the metric's own threshold. */
#define LEAST_NOISE_IN_THRESHOLDS 0.125

float change_between(double before, double after)
{
    return after == before ? 0 : (float)((after - before) / fabs(before));
}

void history_series_find_changes(struct history_series *series, const struct commits *commits)
{
    struct reading *reading = series->readings.items;
    uint32_t first = reading->commit;
    size_t count = history_series_last(series)->commit - first + 1;
    /* For each commit from FIRST on: its own mean, or else its nearest measured ancestor's. */
    AUTO_FREE double *latest = xcalloc(count, sizeof *latest);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = commits->items[first + i].parent;
        latest[i] = parent != NO_COMMIT && parent >= first ? latest[parent - first] : NAN;
        if (reading->commit != first + i)
            continue;
        reading->change = change_between(latest[i], reading->mean);
        latest[i] = reading->mean;
        reading++;
    }
}

/* The readings on the main line, beginning with the earlier reading if there is one. */
struct mainline {
    const struct reading **readings;
    double *values; /* Their means, on a scale where a difference is a fraction. */
    size_t count;
    double uncertainty; /* The typical standard error of one value. */
};

/* The scale is logarithmic if every mean is positive, and otherwise relative to the typical size.
 */
static void mainline_scale(struct mainline *line, bool logarithmic, double typical_size)
{
    for (size_t i = 0; i < line->count; i++) {
        const struct reading *reading = line->readings[i];
        if (logarithmic)
            line->values[i] = log(reading->mean);
        else if (typical_size > 0)
            line->values[i] = reading->mean / typical_size;
        if (reading->samples > 2 && typical_size > 0) {
            double margin = reading->margin / (logarithmic ? reading->mean : typical_size);
            line->uncertainty += margin / STANDARD_ERRORS_IN_MARGIN / (double)line->count;
        }
    }
}

static void mainline_init(struct mainline *line, const struct history_series *series,
                          const struct commits *commits)
{
    size_t most = series->readings.count + 1;
    *line = (struct mainline){
        .readings = xcalloc(most, sizeof(struct reading *)),
        .values = xcalloc(most, sizeof *line->values),
    };
    bool all_positive = true;
    double typical_size = 0;
    if (series->earlier.commit) {
        line->readings[line->count++] = &series->earlier.reading;
        all_positive = series->earlier.reading.mean > 0;
        typical_size = fabs(series->earlier.reading.mean) / (double)most;
    }
    for (size_t i = 0; i < series->readings.count; i++) {
        const struct reading *reading = &series->readings.items[i];
        if (commits->items[reading->commit].mainline)
            line->readings[line->count++] = reading;
        all_positive = all_positive && reading->mean > 0;
        typical_size += fabs(reading->mean) / (double)series->readings.count;
    }
    mainline_scale(line, all_positive, typical_size);
}

static void mainline_deinit(struct mainline *line)
{
    free(line->readings);
    free(line->values);
}

/* It sums differences from the first reading, so that equal readings give exactly their value. */
static double mean_between(const struct mainline *line, size_t start, size_t end)
{
    double first = line->readings[start]->mean;
    double sum = 0;
    for (size_t i = start; i < end; i++)
        sum += line->readings[i]->mean - first;
    return first + sum / (double)(end - start);
}

/* Whether every later level keeps over half of the step that led to level INDEX. */
static bool step_is_open(const struct levels *levels, size_t index)
{
    double before = levels->items[index - 1].mean;
    double step = levels->items[index].mean - before;
    bool open = true;
    for (size_t later = index + 1; open && later < levels->count; later++)
        open = (levels->items[later].mean - before) / step > 0.5;
    return open;
}

static void find_points(struct history_series *series, const struct mainline *line, double noise,
                        double least_change)
{
    struct levels levels;
    bool noisy = !(series->info.flags & METRIC_STEADY);
    stats_find_levels(line->values, line->count, noise, least_change, noisy, &levels);
    for (size_t i = 1; i < levels.count; i++) {
        size_t start = levels.items[i].start;
        size_t end = i + 1 < levels.count ? levels.items[i + 1].start : line->count;
        struct change_point point = {
            .commit = line->readings[start]->commit,
            .last_before = line->readings[start - 1]->commit,
            .before = mean_between(line, levels.items[i - 1].start, start),
            .after = mean_between(line, start, end),
            .open = step_is_open(&levels, i),
        };
        if (point.last_before == NO_COMMIT)
            point.gap_before_list = series->earlier.gap;
        ARRAY_PUSH(series->points, point);
    }
    free(levels.items);
}

void history_series_find_levels(struct history_series *series, const struct commits *commits)
{
    bool steady = series->info.flags & METRIC_STEADY;
    double least_change = metric_threshold(&series->info);
    struct mainline line;
    mainline_init(&line, series, commits);
    if (line.count && line.readings[0]->mean > 0)
        least_change = fmax(least_change, series->info.jitter / line.readings[0]->mean);
    series->noise = stats_noise(line.values, line.count, steady);

    double noise = isnan(series->noise) && !steady ? ASSUMED_NOISE : series->noise;
    noise = fmax(noise, line.uncertainty);
    noise = fmax(noise, LEAST_NOISE_IN_THRESHOLDS * least_change);
    series->threshold = fmax(expm1(THRESHOLD_IN_DEVIATIONS * noise), least_change);
    series->points.count = 0;
    if (line.count > 1)
        find_points(series, &line, noise, least_change);
    history_series_find_lasting(series);
    mainline_deinit(&line);
}
