/*
 * Results arranged for analysis. A batch is one command, measured in one go: its context, the
 * figures of its runs, and any series and profile rows.
 */
#pragma once

#include "ghc-perf/results/metric.h"
#include "ghc-perf/results/results.h"
#include "ghc-perf/results/series.h"

struct run_value {
    double value;
    uint32_t round; /* 0 outside any round. */
};

/* One metric's values in a batch: at most one for each run. */
struct batch_column {
    const char *metric;
    ARRAY(struct run_value) values;
};

struct context_row {
    enum context_key key;
    char *name; /* The key as it is stored. */
    char *value;
    /* The metric of a declaration, or the figures that a caveat is about. It is otherwise NULL. */
    char *about;
    const char *reason; /* That of a caveat, or NULL. */
};

struct batch {
    char *benchmark; /* Its name, decoded. */
    uint32_t benchmark_id;
    const char *id;    /* NULL for samples that had no marker. */
    bool is_joined_on; /* It began with no marker, where a figure came twice in a run. */
    /* When it began. If it does not say, this is the latest time that comes before it. */
    const char *time;
    size_t rounds; /* Failed ones count too. */
    ARRAY(struct context_row) context;
    ARRAY(struct batch_column) columns;
    ARRAY(struct series) series;
    ARRAY(const struct sample *) profile; /* profile/profile.h decodes these rows. */
    ARRAY(const struct sample *) heap;    /* heap_profile.h decodes these. */
};

/* The batches borrow from the results, which must not change while they live. */
struct batches {
    struct batch *items;
    size_t count, capacity;
};

void batches_init(struct batches *batches, const struct results *results);
void batches_deinit(struct batches *batches);
/* For each sample, the index of its batch among those of batches_init. The caller frees it. */
size_t *results_batch_places(const struct results *results);
/* Copies the batches whose indexes are WANTED. */
void results_copy_batches(struct results *into, const struct results *from, const bool *wanted);

/* The first value of KEY, or NULL. */
const char *batch_context(const struct batch *batch, enum context_key key);
bool batch_has_context(const struct batch *batch, enum context_key key, const char *value);
size_t batch_context_count(const struct batch *batch, enum context_key key);

/* Whether the program was GHC itself. */
bool batch_is_of_compiler(const struct batch *batch);
/* STAGE_COMPILING if the program was GHC or a suite's build, and otherwise STAGE_RUNNING. */
enum stage batch_stage(const struct batch *batch);
/* Whether A was measured after B, by time and then by position. Both must be in one list. */
bool batch_is_later(const struct batch *a, const struct batch *b);
/* The first run or warm-up that failed, and how; or NULL. */
const char *batch_failure(const struct batch *batch);
/*
 * The failure of a run is recorded as "NUMBER: CAUSE", and this returns the cause. It returns NULL
 * for the other kind of FAILURE, which is an error that ended the whole batch.
 */
const char *run_failure_cause(const char *failure);
/* Whether every planned run was made, all were of one program, and none failed. */
bool batch_is_whole(const struct batch *batch);

/* A context row that only one of the two has, and that keeps them from being pooled; or NULL. */
const struct context_row *batch_difference(const struct batch *a, const struct batch *b);
/* The caller frees the next three texts. */

/* A text that two batches share if they can be pooled. */
char *batch_pooling_key(const struct batch *batch);
/* A text made of its ID, name, command and figures. */
char *batch_contents_key(const struct batch *batch);
/* A text that only copies of this batch share, or NULL if it has no ID. */
char *batch_identity(const struct batch *batch);
/* Returns the figures that BATCH has of METRIC, or NULL. */
const struct batch_column *batch_column(const struct batch *batch, const char *metric);
