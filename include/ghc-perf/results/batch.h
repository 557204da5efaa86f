/* Results arranged for analysis: batches, and in each a series of values for every metric. */
#pragma once

#include "ghc-perf/results/results.h"

struct point {
    double value;
    uint32_t round; /* 0 outside any round */
};

struct series {
    const char *metric; /* borrowed from the results */
    ARRAY(struct point) points;
};

struct context_row {
    char *key, *value;
};

struct batch {
    char *benchmark; /* decoded */
    uint32_t benchmark_id;
    const char *id;   /* NULL for samples that had no marker */
    const char *time; /* when it began; if it does not say, the latest before it in the file */
    size_t rounds;    /* failed ones too */
    ARRAY(struct context_row) context;
    ARRAY(struct series) series;
    ARRAY(const struct sample *) profile;
};

/* Borrows from the results, which must not change while it lives. */
struct batches {
    struct batch *items;
    size_t count, capacity;
};

void batches_init(struct batches *batches, const struct results *results);
void batches_deinit(struct batches *batches);

/* For each sample, the place of its batch among those of batches_init; for the caller to free. */
size_t *results_batch_places(const struct results *results);
/* Copies the batches whose places are WANTED. */
void results_copy_batches(struct results *into, const struct results *from, const bool *wanted);

/* The first value of KEY, or NULL. */
const char *batch_context(const struct batch *batch, const char *key);
/* Whether the program was GHC itself. */
bool batch_is_of_compiler(const struct batch *batch);
/* Whether it measures compiling: the program was GHC, or a suite's build. */
bool batch_is_of_compiling(const struct batch *batch);
/* Of two batches of one result, whether A was measured after B: by time, and then by position. */
bool batch_is_later(const struct batch *a, const struct batch *b);
bool batch_has_context(const struct batch *batch, const char *key, const char *value);
/* The first run or warm-up that failed, and how; or NULL. */
const char *batch_failure(const struct batch *batch);
/* Whether every run that was planned was made, of one program, and none failed. */
bool batch_is_whole(const struct batch *batch);
size_t batch_context_count(const struct batch *batch, const char *key);
/* The first key in which two batches of one benchmark differ too much to be pooled, or NULL. */
const char *batch_difference(const struct batch *a, const struct batch *b);
/* A text that two batches share exactly if there is no such key, for the caller to free. */
char *batch_pooling_key(const struct batch *batch);
/* A text made of its ID, name, command and figures, for the caller to free. */
char *batch_contents_key(const struct batch *batch);
/* A text that only copies of this batch share, for the caller to free; NULL if it has no ID. */
char *batch_identity(const struct batch *batch);
