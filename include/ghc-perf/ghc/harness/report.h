/*
 * What a harness wrote about its benchmarks. Every figure is that of one iteration, and is filed
 * under the metric that it would have for a whole program, such as wall_seconds.
 */
#pragma once

#include "ghc-perf/ghc/harness/harness.h"
#include "ghc-perf/results/encodings/encoding.h"
#include "ghc-perf/results/estimate.h"
#include "ghc-perf/results/series.h"

#define METRIC_COPIED PATH_RTS "//copied_bytes"

struct harness_figure {
    const char *metric;
    struct estimate estimate;
    ARRAY(double) samples; /* It is empty unless the report lists them. */
};

struct harness_benchmark {
    char *name;                           /* No other benchmark of the report has it. */
    ARRAY(struct harness_figure) figures; /* The first is a time. */
    /* The wall times of the samples that criterion finds too short to count in its mean. */
    ARRAY(struct series_point) short_samples;
};

/* All zeroes is the empty report. */
struct harness_report {
    const struct harness *harness;
    ARRAY(struct harness_benchmark) benchmarks;
    struct interner names; /* Those of the benchmarks. */
};

void harness_report_deinit(struct harness_report *report);
#define AUTO_HARNESS_REPORT(name) AUTO(harness_report_deinit) struct harness_report name = {0}

/* Adds a benchmark, with NAME trimmed. A name that is taken gets a number, as in "NAME (2)". */
struct harness_benchmark *harness_report_add(struct harness_report *report, struct span name);
/* Forgets the benchmarks. */
void harness_report_clear(struct harness_report *report);

/* These two add rows about BENCHMARK to the open round of the batch NAME. */

/* Adds the mean of each figure, and the jitter. */
void harness_record_means(const struct harness *harness, const struct harness_benchmark *benchmark,
                          const char *name, struct results *results);
/* Adds METRIC_ALLOCATION_JITTER, if the benchmark has a figure of allocation. */
void harness_record_jitter(const struct harness *harness, const struct harness_benchmark *benchmark,
                           const char *name, struct results *results);

/* The file of criterion's --json. */
bool criterion_json_recognise(struct span text);
MUST_USE struct error *criterion_json_read(const struct source_file *source,
                                           struct harness_report *report);

/* The file of either harness's --csv. CLOCK is the metric of tasty-bench's times. */
bool harness_csv_recognise(struct span text);
MUST_USE struct error *harness_csv_read(const struct source_file *source, const char *clock,
                                        struct harness_report *report);
