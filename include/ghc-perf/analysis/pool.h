/*
 * A pool is a set of batches of one benchmark whose contexts agree, so that their runs count
 * together. Summaries and comparisons are made of pools, and never of single batches.
 */
#pragma once

#include "ghc-perf/results/batch.h"
#include "ghc-perf/results/estimate.h"

/* One metric's values over all runs of a pool. */
struct column {
    const char *metric;
    ARRAY(double) values;
    ARRAY(uint64_t) runs; /* For each value, the RUN_KEY of the run that gave it. */
};

/* Identifies a run by the index of its batch in the pool, and by its round. */
#define RUN_KEY(batch, round) ((uint64_t)(batch) << 32 | (round))
#define RUN_KEY_BATCH(key) ((key) >> 32)

struct pool {
    const char *benchmark;
    ARRAY(const struct batch *) batches;
    const struct batch *latest; /* The one that was measured last. */
    ARRAY(struct column) columns;
    struct interner metrics; /* Gives the index of each column. */
    /* If an earlier pool has the same benchmark, the context row that keeps this one apart. */
    const struct context_row *apart;
};

/* Borrows from the results, which must not change while it lives. */
struct pools {
    struct pool *items;
    size_t count, capacity;
    struct batches batches;
    size_t repeats; /* How many batches were left out as copies of others. */
};

void pools_init(struct pools *pools, const struct results *results);
void pools_deinit(struct pools *pools);

const struct column *pool_column(const struct pool *pool, const char *metric);
/* The first value of KEY, or NULL. */
const char *pool_context(const struct pool *pool, enum context_key key);
/* Whether both have KEY, with one value. */
bool pools_agree(const struct pool *a, const struct pool *b, enum context_key key);
size_t pool_context_count(const struct pool *pool, enum context_key key);
/* Whether its RTS times are rounded, as they are in every report but --machine-readable. */
bool pool_has_rounded_rts_times(const struct pool *pool);
/* The most by which +RTS -S has rounded the values of METRIC; 0 unless it is a pause from that. */
double pool_rounding(const struct pool *pool, const char *metric);
/*
 * By how much METRIC may differ between two pools of the same code, if a harness gave it; or else
 * 0. Either pool may be NULL.
 */
double pools_jitter(const struct pool *one, const struct pool *other, const char *metric);
/* Whether its program was built with -prof. */
bool pool_is_of_profiling_build(const struct pool *pool);
/* Whether METRIC is a figure of a whole process in which a harness ran faster code more often. */
bool pool_figure_misleads(const struct pool *pool, const char *metric);
/* The runs that gave figures. */
size_t pool_runs(const struct pool *pool);
/* Whether runs were made, and every one failed. */
bool pool_has_only_failures(const struct pool *pool);
/* Whether it has anything to store or export. */
bool pool_has_figures(const struct pool *pool);
/* For an estimated counter, the least share of any run that was counted. Otherwise it is 0. */
double pool_coverage(const struct pool *pool, const char *metric);
/* Whether METRIC is another tool's mean with no spread. POOL may be NULL. */
bool pool_has_bare_mean(const struct pool *pool, const char *metric);
/* Each value of COLUMN with the spread that it came with, if any. The caller frees the array. */
struct estimate *pool_estimates(const struct pool *pool, const struct column *column);
/* NaN if POOL is NULL or lacks the metric. */
double pool_mean(const struct pool *pool, const char *metric);
/* The value that run KEY gave, or NaN. Runs must be asked for in order: *CURSOR starts at 0, and
 * keeps the position between calls. */
double column_value_in_run(const struct column *column, uint64_t key, size_t *cursor);
