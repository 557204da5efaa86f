/*
 * Reads the file of criterion's --json, which is ["criterion", VERSION, [REPORT...]], or the bare
 * list that its template "json" writes. A report lists its samples as arrays, whose columns
 * reportKeys names. A sample is of many iterations, and each has more than the one before.
 */
#include <math.h>

#include "ghc-perf/base/json.h"
#include "ghc-perf/ghc/harness/report.h"
#include "ghc-perf/results/metric.h"
#include "ghc-perf/stats/describe.h"
#include "ghc-perf/stats/lower_line.h"

enum column { TIME, ITERATIONS, CPU_TIME, ALLOCATED, COPIED, COLUMNS };
static const char *const column_keys[COLUMNS] = {
    [TIME] = "time",           [ITERATIONS] = "iters",   [CPU_TIME] = "cpuTime",
    [ALLOCATED] = "allocated", [COPIED] = "bytesCopied",
};

struct samples {
    size_t count;
    double *columns[COLUMNS]; /* A column is NULL unless every sample has it. */
    double least_seconds;     /* A sample counts if it took at least this long. */
};

static void samples_deinit(struct samples *samples)
{
    for (size_t i = 0; i < COLUMNS; i++)
        free(samples->columns[i]);
}

bool criterion_json_recognise(struct span text)
{
    struct span rest = span_trim(text);
    if (!span_eat(&rest, "["))
        return false;
    rest = span_trim(rest);
    /* Releases before 1.1.1 left the last letter off their own name. */
    return span_starts(rest, "\"criterio") ||
           (span_starts(rest, "{") && span_find(rest, "\"reportMeasured\""));
}

/* The runtime's columns hold null unless the program ran with +RTS -T. */
static double *read_column(json_t *keys, json_t *rows, const char *key)
{
    size_t place = 0;
    while (place < json_array_size(keys) &&
           !equal_or_null(json_string_value(json_array_get(keys, place)), key))
        place++;
    if (place == json_array_size(keys))
        return NULL;
    AUTO_FREE double *column = xcalloc(json_array_size(rows), sizeof *column);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *cell = json_array_get(json_array_get(rows, i), place);
        column[i] = json_number_value(cell);
        if (!json_is_number(cell) || column[i] < 0 || column[i] > (double)INT64_MAX)
            return NULL;
    }
    return TAKE(column);
}

static struct error *read_samples(json_t *entry, struct samples *samples)
{
    json_t *rows = json_object_get(entry, "reportMeasured");
    samples->count = json_array_size(rows);
    if (!samples->count)
        return error_new("it has no samples");
    for (size_t i = 0; i < COLUMNS; i++)
        samples->columns[i] =
            read_column(json_object_get(entry, "reportKeys"), rows, column_keys[i]);
    if (!samples->columns[TIME] || !samples->columns[ITERATIONS])
        return error_new("not every sample has a time and a number of iterations");
    double longest = 0;
    for (size_t i = 0; i < samples->count; i++) {
        if (samples->columns[ITERATIONS][i] < 1)
            return error_new("sample %zu has no iterations", i + 1);
        longest = fmax(longest, samples->columns[TIME][i]);
    }
    samples->least_seconds = fmin(LEAST_SAMPLE_SECONDS, longest);
    return NULL;
}

static bool counts(const struct samples *samples, size_t index)
{
    return samples->columns[TIME][index] >= samples->least_seconds;
}

static double per_iteration(const struct samples *samples, enum column column, size_t index)
{
    return samples->columns[column][index] / samples->columns[ITERATIONS][index];
}

static void add_figure(struct harness_benchmark *benchmark, const struct samples *samples,
                       enum column column, const char *metric)
{
    if (!samples->columns[column])
        return;
    struct harness_figure figure = {.metric = metric};
    for (size_t i = 0; i < samples->count; i++)
        if (counts(samples, i))
            ARRAY_PUSH(figure.samples, per_iteration(samples, column, i));
    struct description values = stats_describe(figure.samples.items, figure.samples.count);
    figure.estimate.mean = values.mean;
    figure.estimate.deviation = values.count > 1 ? values.deviation : NAN;
    ARRAY_PUSH(benchmark->figures, figure);
}

/*
 * Taking a sample allocates some 2 kB, and at times a block of 4 kB more. So an iteration's
 * allocation is the slope of the line that the samples rest on, which every sample is then given.
 */
static void add_allocation(struct harness_benchmark *benchmark, const struct samples *samples)
{
    if (!samples->columns[ALLOCATED])
        return;
    double slope = stats_lower_slope(samples->columns[ITERATIONS], samples->columns[ALLOCATED],
                                     samples->count);
    if (isnan(slope))
        return;
    struct harness_figure figure = {
        .metric = METRIC_ALLOCATED,
        .estimate = {.mean = round(fmax(slope, 0)), .deviation = NAN},
    };
    for (size_t i = 0; i < samples->count; i++)
        if (counts(samples, i))
            ARRAY_PUSH(figure.samples, figure.estimate.mean);
    ARRAY_PUSH(benchmark->figures, figure);
}

static void add_short_samples(struct harness_benchmark *benchmark, const struct samples *samples)
{
    double elapsed = 0;
    for (size_t i = 0; i < samples->count; i++) {
        elapsed += samples->columns[TIME][i];
        struct series_point point = {.seconds = elapsed, .value = per_iteration(samples, TIME, i)};
        if (!counts(samples, i))
            ARRAY_PUSH(benchmark->short_samples, point);
    }
}

static struct error *read_entry(json_t *entry, struct harness_report *report)
{
    const char *name = json_string_value(json_object_get(entry, "reportName"));
    if (!name)
        return error_new("it has no name");
    AUTO(samples_deinit) struct samples samples = {0};
    TRY(read_samples(entry, &samples));
    struct harness_benchmark *benchmark = harness_report_add(report, span_of(name));
    add_figure(benchmark, &samples, TIME, METRIC_WALL);
    add_figure(benchmark, &samples, CPU_TIME, METRIC_CPU);
    add_allocation(benchmark, &samples);
    add_figure(benchmark, &samples, COPIED, METRIC_COPIED);
    add_short_samples(benchmark, &samples);
    return NULL;
}

struct error *criterion_json_read(const struct source_file *source, struct harness_report *report)
{
    enum { PLACE_OF_REPORTS = 2 };
    json_auto_t *root = NULL;
    TRY(error_hint(json_parse(source->path, source->text, &root),
                   "criterion leaves its JSON unfinished if it is stopped"));
    bool has_header = json_is_string(json_array_get(root, 0));
    json_t *entries = has_header ? json_array_get(root, PLACE_OF_REPORTS) : root;
    report->harness = &criterion_harness;
    for (size_t i = 0; i < json_array_size(entries); i++)
        TRY(error_at(read_entry(json_array_get(entries, i), report), "%s: benchmark %zu",
                     source->path, i + 1));
    return NULL;
}
