/* The files of criterion and tasty-bench. Each benchmark in them becomes a batch. */
#include "formats/import.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/ghc/harness/report.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/metric.h"

#define SERIES_OF_SHORT_SAMPLES PATH_SERIES "//short_sample_seconds"

/* Each sample becomes a round. Every figure has the same number of them. */
static void add_samples(const struct harness_benchmark *benchmark, struct results *results)
{
    const char *name = benchmark->name;
    results_add_context(results, name, KEY_RUNS_ARE, SAMPLES_OF_ONE_PROCESS);
    for (size_t i = 0; i < benchmark->short_samples.count; i++)
        series_add_point(results, name, SERIES_OF_SHORT_SAMPLES, benchmark->short_samples.items[i]);
    for (unsigned sample = 0; sample < benchmark->figures.items[0].samples.count; sample++) {
        results_open_round(results, name, sample + 1);
        for (size_t i = 0; i < benchmark->figures.count; i++) {
            const struct harness_figure *figure = &benchmark->figures.items[i];
            results_add(results, results_label_of(results, name, figure->metric, NULL),
                        number_real(figure->samples.items[sample]));
        }
    }
}

static struct error *add_report(struct source_file *source, const struct harness_report *report,
                                struct results *results)
{
    if (!report->benchmarks.count)
        return error_new("%s: this file of %s has no benchmarks", source->path,
                         report->harness->name);
    for (size_t i = 0; i < report->benchmarks.count; i++) {
        const struct harness_benchmark *benchmark = &report->benchmarks.items[i];
        import_open_batch(source, results, benchmark->name);
        results_add_context(results, benchmark->name, KEY_HARNESS, report->harness->name);
        if (benchmark->figures.items[0].samples.count) {
            add_samples(benchmark, results);
            harness_record_jitter(report->harness, benchmark, benchmark->name, results);
        } else {
            results_open_round(results, benchmark->name, 1);
            harness_record_means(report->harness, benchmark, benchmark->name, results);
        }
    }
    return NULL;
}

static struct error *read_json(struct source_file *source, struct results *results)
{
    AUTO_HARNESS_REPORT(report);
    TRY(criterion_json_read(source, &report));
    return add_report(source, &report, results);
}

/* The file does not say which clock tasty-bench read, so we take it to be the default one. */
static struct error *read_csv(struct source_file *source, struct results *results)
{
    AUTO_HARNESS_REPORT(report);
    TRY(harness_csv_read(source, METRIC_CPU, &report));
    return add_report(source, &report, results);
}

const struct format criterion_json_format = {
    .name = "criterion",
    .description = "criterion's JSON",
    .recognise = criterion_json_recognise,
    .read = read_json,
};

const struct format harness_csv_format = {
    .name = "harness-csv",
    .description = "criterion's or tasty-bench's CSV",
    .recognise = harness_csv_recognise,
    .read = read_csv,
};
