#include "ghc-perf/ghc/harness/report.h"

#include <math.h>

#include "ghc-perf/results/metric.h"

void harness_report_deinit(struct harness_report *report)
{
    for (size_t i = 0; i < report->benchmarks.count; i++) {
        struct harness_benchmark *benchmark = &report->benchmarks.items[i];
        for (size_t j = 0; j < benchmark->figures.count; j++)
            free(benchmark->figures.items[j].samples.items);
        free(benchmark->figures.items);
        free(benchmark->short_samples.items);
        free(benchmark->name);
    }
    free(report->benchmarks.items);
    interner_deinit(&report->names);
    *report = (struct harness_report){0};
}

struct harness_benchmark *harness_report_add(struct harness_report *report, struct span name)
{
    name = span_trim(name);
    char *unique = name.length ? span_dup(name) : xstrdup("(no name)");
    AUTO_FREE char *plain = xstrdup(unique);
    for (size_t number = 2; !interner_add_new(&report->names, unique); number++) {
        free(unique);
        unique = xasprintf("%s (%zu)", plain, number);
    }
    ARRAY_PUSH(report->benchmarks, (struct harness_benchmark){.name = unique});
    return &report->benchmarks.items[report->benchmarks.count - 1];
}

void harness_report_clear(struct harness_report *report)
{
    const struct harness *harness = report->harness;
    harness_report_deinit(report);
    report->harness = harness;
}

void harness_record_jitter(const struct harness *harness, const struct harness_benchmark *benchmark,
                           const char *name, struct results *results)
{
    bool has_allocation = false;
    for (size_t i = 0; i < benchmark->figures.count; i++)
        has_allocation |= equal(benchmark->figures.items[i].metric, METRIC_ALLOCATED);
    if (!has_allocation)
        return;
    /* The iterations of a sample share the stray bytes. Rounding to whole bytes adds one more. */
    double share = fmin(1, benchmark->figures.items[0].estimate.mean / LEAST_SAMPLE_SECONDS);
    results_add(results, results_label_of(results, name, METRIC_ALLOCATION_JITTER, NULL),
                number_real(1 + round(share * harness->stray_bytes)));
}

void harness_record_means(const struct harness *harness, const struct harness_benchmark *benchmark,
                          const char *name, struct results *results)
{
    for (size_t i = 0; i < benchmark->figures.count; i++) {
        const struct harness_figure *figure = &benchmark->figures.items[i];
        results_add_estimate(results, name, figure->metric, figure->estimate);
    }
    harness_record_jitter(harness, benchmark, name, results);
}
