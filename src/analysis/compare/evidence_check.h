/* What the files that look into a gate's evidence share. */
#pragma once

#include "analysis/compare/gate_parts.h"

/* The check of one new side against the base. */
struct evidence_check {
    struct gate *gate;
    const struct gate_policy *policy;
    const struct side *base, *new;
    struct interner base_batches; /* Their identities. */
    /* The benchmarks of each side that have an entry which matches none of the other's. */
    struct interner unmatched_in_base, unmatched_in_new;
    /* The benchmarks of each side that have a batch which was joined on. */
    struct interner joined_in_base, joined_in_new;
    char *cure_of_unlike_sides;
    char *cure_of_missing_base;
    char *cure_of_missing_figure; /* For a figure that the new side lacks. */
};

/* Adds an obstacle if BATCH, which SIDE calls NAME, failed or was cut short. */
void evidence_require_whole(const struct evidence_check *check, const struct side *side,
                            const char *name, const struct batch *batch);
/* Both sides have the row's benchmark, and one lacks the figure. */
void evidence_check_missing_figure(const struct evidence_check *check,
                                   const struct compare_row *row);
/* One side lacks the row's benchmark. That passes only if it was truly added or removed. */
void evidence_check_missing_benchmark(const struct evidence_check *check,
                                      const struct compare_row *row);
