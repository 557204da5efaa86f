#include "formats/spreadsheet/order.h"

#include <inttypes.h>

#include "ghc-perf/results/label.h"
#include "ghc-perf/results/metric.h"

#define AS_IF_SORTED "as if the table had been sorted; restore the order, or remove all meta rows"
#define COMES_TWICE "this figure comes twice under one meta//run row, " AS_IF_SORTED
#define MARKERS_COME_LAST "the meta//run rows come after the figures of their runs, " AS_IF_SORTED

/* The state of a benchmark's current batch. */
struct benchmark_order {
    size_t batch;          /* The number of batches that the benchmark has opened. */
    uint32_t round;        /* Its round, counted as row_order.rounds is; 0 before the first. */
    uint64_t run;          /* The number that this round's marker gave. */
    bool round_is_empty;   /* No row has followed that marker yet. */
    bool had_empty_round;  /* Sorting by label brings the markers together, with nothing between. */
    bool had_early_figure; /* A figure of a run came before any marker of a round. */
    bool had_early_run;    /* A row stated its run before any marker. */
    ARRAY(uint64_t) runs;  /* Without markers: the run of each label's first row, second row, ... */
};

/* Where a label's last row was. */
struct label_order {
    size_t batch;
    uint32_t round;
    size_t count; /* Without markers: the number of its rows in that batch so far. */
};

void row_order_deinit(struct row_order *order)
{
    for (size_t i = 0; i < order->benchmarks.count; i++)
        free(order->benchmarks.items[i].runs.items);
    free(order->benchmarks.items);
    free(order->labels.items);
}

static void follow_markers(struct row_order *order, struct benchmark_order *benchmark,
                           enum label_role role, const struct sample *sample)
{
    if (role == ROLE_BATCH) {
        free(benchmark->runs.items);
        *benchmark = (struct benchmark_order){.batch = benchmark->batch + 1};
    } else if (role == ROLE_ROUND) {
        benchmark->round = ++order->rounds;
        benchmark->run = sample->kind == NUMBER_NATURAL ? sample->bits.natural : 0;
        benchmark->had_empty_round |= benchmark->round_is_empty;
    }
    benchmark->round_is_empty = role == ROLE_ROUND;
}

/* After an empty round, a repeat shows sorting. Otherwise it is a series, or a file joined on. */
static struct error *check_repeat(const struct benchmark_order *benchmark, const char *metric,
                                  const char **warning)
{
    if (benchmark->had_empty_round)
        return error_new(COMES_TWICE);
    if (starts_with(metric, PATH_PROCESS))
        *warning = COMES_TWICE;
    return NULL;
}

static bool is_used_in_ratios(const char *metric)
{
    return starts_with(metric, PATH_PERF LABEL_SEPARATOR) || starts_with(metric, PATH_RTS) ||
           starts_with(metric, PATH_CACHEGRIND);
}

static struct error *check_stated_run(struct benchmark_order *benchmark, struct label_order *label,
                                      const char *metric, uint64_t run)
{
    if (benchmark->round) {
        if (benchmark->had_early_run || run != benchmark->run)
            return error_new("this row is not under the meta//run row of its run, " AS_IF_SORTED);
        return NULL;
    }
    benchmark->had_early_run = true;
    if (!is_used_in_ratios(metric))
        return NULL;
    /* Without markers, a ratio pairs the first rows of two metrics, the second rows, and so on. */
    size_t index = label->batch == benchmark->batch ? label->count : 0;
    label->batch = benchmark->batch;
    label->count = index + 1;
    if (index == benchmark->runs.count)
        ARRAY_PUSH(benchmark->runs, run);
    if (benchmark->runs.items[index] == run)
        return NULL;
    return error_new("this is run %" PRIu64 ", where an earlier metric has run %" PRIu64
                     "; give these metrics the same runs in the same order, or their ratios would "
                     "mix runs",
                     run, benchmark->runs.items[index]);
}

struct error *row_order_check(struct row_order *order, const struct results *results, size_t row,
                              const uint64_t *stated_run, const char **warning)
{
    const struct sample *sample = &results->samples.items[row];
    const struct label_info *info = sample_label(results, sample);
    while (order->benchmarks.count <= info->benchmark)
        ARRAY_PUSH(order->benchmarks, (struct benchmark_order){0});
    while (order->labels.count <= sample->label)
        ARRAY_PUSH(order->labels, (struct label_order){0});
    struct benchmark_order *benchmark = &order->benchmarks.items[info->benchmark];
    struct label_order *label = &order->labels.items[sample->label];

    follow_markers(order, benchmark, info->role, sample);
    bool is_value = info->role == ROLE_FIGURE || info->role == ROLE_SERIES;
    if (is_value && !benchmark->round && !benchmark->had_early_figure)
        benchmark->had_early_figure = metric_is_of_a_run(info->metric);
    if (info->role == ROLE_ROUND && benchmark->had_empty_round && benchmark->had_early_figure)
        *warning = MARKERS_COME_LAST;
    if (is_value && benchmark->round && label->round == benchmark->round)
        TRY(check_repeat(benchmark, info->metric, warning));
    label->round = benchmark->round;
    return stated_run ? check_stated_run(benchmark, label, info->metric, *stated_run) : NULL;
}

void row_order_warn_if_sorted(const struct source_file *source, const struct results *results)
{
    AUTO(row_order_deinit) struct row_order order = {0};
    for (size_t row = 0; row < results->samples.count; row++) {
        const char *warning = NULL;
        if (failed(row_order_check(&order, results, row, NULL, &warning)))
            warning = COMES_TWICE;
        if (warning) {
            warner_say(source->warner, "%s: sample %zu: %s", source->path, row + 1, warning);
            return;
        }
    }
}
