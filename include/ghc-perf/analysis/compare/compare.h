/* Comparing one or more sides with a base. */
#pragma once

#include "ghc-perf/analysis/compare/judge.h"
#include "ghc-perf/analysis/side.h"
#include "ghc-perf/base/option.h"
#include "ghc-perf/base/strvec.h"

/* All zeroes is the default. */
struct compare_plan {
    struct strvec metrics;    /* globs */
    struct strvec thresholds; /* PERCENT or METRIC=PERCENT */
    struct strvec gates;      /* METRIC=PERCENT */
    bool all;
    bool may_lack_metrics; /* the sides are only a part of the results, so that is no error */
    bool allow_partial, allow_changed; /* see gate.h */
    /* If not NULL: how far a metric moves by itself between separate batches, as a fraction. */
    double (*drift)(const void *data, const char *benchmark, const char *metric);
    const void *drift_data;
};

extern const struct option_spec compare_options[], gate_options[], evidence_options[];
void compare_plan_deinit(struct compare_plan *plan);
/* Reads "5" or "5%" as 0.05. */
MUST_USE struct error *percent_parse(const char *text, double *fraction);

/* What the plan says about one metric that some side has. */
struct metric_rule {
    const char *metric;
    const struct metric_info *info; /* before any benchmark's declarations */
    bool wanted;
    bool by_headline;       /* it is wanted only where it is a headline of the benchmark */
    bool named;             /* by --metric, and not by a glob */
    double threshold, gate; /* NaN where the plan gives none */
};

struct metric_rules {
    struct interner metrics;
    ARRAY(struct metric_rule) items;
};

/* A METRIC of the plan that no side has, or that could mean several, is an error. */
MUST_USE struct error *metric_rules_init(struct metric_rules *rules,
                                         const struct compare_plan *plan, const struct side *sides,
                                         size_t count);
void metric_rules_deinit(struct metric_rules *rules);

struct compare_row {
    const char *benchmark;
    const struct metric_rule *rule;
    const struct side *side;
    const struct metric_info *info;                  /* as this benchmark declares it */
    const struct side_entry *base_entry, *new_entry; /* either may be NULL */
    const struct pool *base_pool, *new_pool;         /* NULL on a side that lacks the figure */
    bool of_compiling;                               /* and not of running what was compiled */
    bool estimated;                                  /* a side's counter was multiplexed */
    struct judgement judgement;
    bool interleaved;
    double tolerance; /* that a suite declared, or NaN */
};

bool compare_row_is_shared(const struct compare_row *row);

/* Over the benchmarks of one stage; for a figure of each module, over all their modules. */
struct geometric_mean {
    char *metric;
    const struct side *side;
    bool of_compiling;
    size_t benchmarks, modules; /* the second is 0 for other figures */
    double change;
};

/* Borrows from the sides. The first is the base. */
struct comparison {
    const struct side *sides;
    size_t side_count;
    bool by_default; /* the plan names no metric, so a declared tolerance selects one too */
    struct metric_rules rules;
    ARRAY(struct compare_row) rows;
    ARRAY(struct compare_row) unlike_rows; /* left out, as the sides measure them differently */
    ARRAY(struct geometric_mean) means;
    size_t counts[VERDICTS];
    enum verdict verdict;
    struct strvec warnings;
};

/* COMPARISON must be deinitialised even if this fails. */
MUST_USE struct error *comparison_init(struct comparison *comparison,
                                       const struct compare_plan *plan, const struct side *sides,
                                       size_t count);
void comparison_deinit(struct comparison *comparison);

/* Adds warnings, each once, of what makes two matched benchmarks hard to compare. */
void compare_contexts(const struct side *base, const struct side_entry *first,
                      const struct side *new, const struct side_entry *second,
                      struct strvec *warnings);

/* Adds the means of a side's rows, which run from START to the end. */
void comparison_add_means(struct comparison *comparison, const struct side *side, size_t start);
