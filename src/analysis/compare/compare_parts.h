/* The steps of comparison_init that have files of their own. */
#pragma once

#include "ghc-perf/analysis/compare/compare.h"

/* Fills RULES, which is empty, with a rule for each metric that any side has. */
MUST_USE struct error *metric_rules_fill(struct metric_rules *rules,
                                         const struct compare_plan *plan, const struct side *sides,
                                         size_t count);
void metric_rules_deinit(struct metric_rules *rules);
/* Orders two rows for qsort. Headlines come first, and other metrics keep the files' order. */
int compare_rows_order(const void *a, const void *b);

/*
 * Rows of one stage and metric form a group, in which all modules count as one. Returns the number
 * of ROW's group among KEYS, which may be new, and sets *METRIC for the caller to free.
 */
uint32_t compare_row_group(const struct compare_row *row, struct interner *keys, char **metric);
/* Adds the geometric means of a side's rows, which run from FIRST_ROW to the end. */
void comparison_add_means(struct comparison *comparison, const struct side *side, size_t first_row);
/* Lists those of the side's series that the rules ask for, and warns of them. */
void comparison_find_series(struct comparison *comparison, const struct side *side);
