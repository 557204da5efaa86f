/* Batches of one benchmark whose commands and contexts agree, so that their runs count together. */
#pragma once

#include "ghc-perf/results/batch.h"

struct column {
    const char *metric;
    ARRAY(double) values;
    ARRAY(uint64_t) runs; /* for each value: its batch's place in the pool, and its round */
};

#define RUN_KEY(batch, round) ((uint64_t)(batch) << 32 | (round))
#define RUN_KEY_BATCH(key) ((key) >> 32)

struct pool {
    const char *benchmark;
    ARRAY(const struct batch *) batches;
    const struct batch *latest; /* of those, by time */
    ARRAY(struct column) columns;
    struct interner metrics; /* numbers the columns */
    /* If an earlier pool has the same benchmark: the context key that keeps this one apart. */
    const struct context_row *apart;
};

/* Borrows from the results, which must not change while it lives. */
struct pools {
    struct pool *items;
    size_t count, capacity;
    struct batches batches;
    size_t repeats; /* batches left out because they were there already */
};

void pools_init(struct pools *pools, const struct results *results);
void pools_deinit(struct pools *pools);

const struct column *pool_column(const struct pool *pool, const char *metric);
/* The first value of KEY, or NULL. */
const char *pool_context(const struct pool *pool, enum context_key key);
/* Whether both have KEY, with one value. */
bool pools_agree(const struct pool *a, const struct pool *b, enum context_key key);
size_t pool_context_count(const struct pool *pool, enum context_key key);
/* Whether its RTS times come from a report for people, which rounds them. */
bool pool_has_rounded_rts_times(const struct pool *pool);
/* The runs that gave figures. */
size_t pool_runs(const struct pool *pool);
/* Whether runs were made, and every one failed. */
bool pool_has_only_failures(const struct pool *pool);
/* Whether it has anything to store or export. */
bool pool_has_figures(const struct pool *pool);
/* NaN if POOL is NULL or lacks the metric. */
double pool_mean(const struct pool *pool, const char *metric);
/* The value of run KEY, moving *CURSOR on through the column; NaN if it has none. */
double column_value_in_run(const struct column *column, uint64_t key, size_t *cursor);
