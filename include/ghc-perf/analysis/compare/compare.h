/*
 * Comparing one or more sides (see side.h) with a base. A comparison has a row for each side,
 * benchmark and metric, with the verdict on it. The plan, which the user's options fill in, says
 * which metrics are compared and what change counts.
 */
#pragma once

#include "ghc-perf/analysis/compare/judge.h"
#include "ghc-perf/analysis/heaps.h"
#include "ghc-perf/base/option.h"
#include "ghc-perf/base/strvec.h"

/* What each table of the report is about. Unless the user chooses, many benchmarks go by metric. */
enum report_layout { LAYOUT_BY_SIZE, LAYOUT_BY_BENCHMARK, LAYOUT_BY_METRIC };

/* All zeroes is the default. */
struct compare_plan {
    struct strvec metrics;    /* Globs, from --metric. */
    struct strvec thresholds; /* Each is PERCENT or METRIC=PERCENT. */
    struct strvec gates;      /* Each is METRIC=PERCENT. */
    bool all;
    enum report_layout layout;
    bool may_lack_metrics; /* The sides are only part of the results, so a metric that they lack is
                              no error. */
    bool allow_partial, allow_changed; /* See struct gate_policy. */
    /* Unless NULL, it tells how far a metric moves by itself between batches, as a fraction. */
    double (*drift)(const void *data, const char *benchmark, const char *metric);
    const void *drift_data;
};

extern const struct option_spec compare_options[], layout_options[], gate_options[],
    evidence_options[];
void compare_plan_deinit(struct compare_plan *plan);
/* Reads "5" or "5%" as 0.05. */
MUST_USE struct error *percent_parse(const char *text, double *fraction);

/* What the plan says about one metric that some side has. */
struct metric_rule {
    const char *metric;
    const struct metric_info *info; /* The table's row, before a suite's declarations. */
    bool wanted;
    bool by_headline;       /* It is wanted only where it is a headline of the benchmark. */
    bool named;             /* --metric gave its name, or a glob that matches only series. */
    double threshold, gate; /* NaN where the plan gives none */
};

struct metric_rules {
    struct interner metrics;
    ARRAY(struct metric_rule) items;
};

struct compare_row {
    const char *benchmark;
    const struct metric_rule *rule;
    const struct side *side;
    const struct metric_info *info;                  /* As this benchmark declares it. */
    const struct side_entry *base_entry, *new_entry; /* either may be NULL */
    const struct pool *base_pool, *new_pool;         /* NULL on a side that lacks the figure */
    enum stage stage;
    /* A side's figure is of a whole process whose harness set the pace, so it cannot be judged. */
    bool misleading;
    bool estimated;  /* A side's counter was multiplexed. */
    double rounding; /* By how much the rounding of both sides may falsify their difference. */
    struct judgement judgement;
    bool interleaved;
    double tolerance; /* The one that a suite declared, or NaN. */
};

/* Whether both sides have the row's figure. */
static inline bool compare_row_is_shared(const struct compare_row *row)
{
    return row->base_pool && row->new_pool;
}

/* The mean change of a metric over the benchmarks of one stage. For a figure that each module has,
 * it is taken over all their modules. */
struct geometric_mean {
    char *metric;
    const struct side *side;
    enum stage stage;
    size_t benchmarks, modules; /* MODULES is 0 unless it is a figure of modules. */
    double change;
    double mean_change; /* The same of the changes of the plain means, as nofib-compare has it. */
};

/* A metric that the plan asks for, but of which a benchmark has many values within one run. */
struct series_left_out {
    const struct side *side;
    const struct side_entry *entry;
    const struct metric_rule *rule;
};

/* The classes that differ in a benchmark whose two sides have heap profiles. */
struct compared_heap {
    const struct side *side;
    const char *benchmark;
    struct byte_changes classes;
};

/* It borrows from the sides, of which the first is the base. */
struct comparison {
    const struct side *sides;
    size_t side_count;
    bool by_default; /* The plan names no metric, so a declared tolerance selects one too. */
    bool by_metric;  /* The report has a table for each metric, and not for each benchmark. */
    bool in_full;    /* The plan asks for metrics, so such tables are never cut short. */
    struct metric_rules rules;
    ARRAY(struct compare_row) rows;
    ARRAY(struct compare_row) unlike_rows; /* Left out, since the sides measure them differently. */
    ARRAY(struct series_left_out) series_left_out;
    ARRAY(struct geometric_mean) means;
    ARRAY(struct compared_heap) heaps;
    size_t counts[VERDICTS];
    enum verdict verdict;
    struct strvec warnings;
};

/* A metric of the plan that no side has, or that could mean several, is an error. */
MUST_USE struct error *comparison_init(struct comparison *comparison,
                                       const struct compare_plan *plan, const struct side *sides,
                                       size_t count);
void comparison_deinit(struct comparison *comparison);

/* Adds a warning, unless it is there already, for each thing that makes two matched benchmarks hard
 * to compare. */
void compare_contexts(const struct side *base, const struct side_entry *first,
                      const struct side *new, const struct side_entry *second,
                      struct strvec *warnings);
