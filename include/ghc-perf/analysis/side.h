/*
 * A side is one party to a comparison: the results of one file, command or commit. It has an entry
 * for each benchmark, and knows which of that benchmark's pools each metric is taken from.
 */
#pragma once

#include "ghc-perf/analysis/pool.h"

/* The pools of one benchmark, with one command and set of parameters. */
struct side_entry {
    const char *name; /* The benchmark, with its command and parameters if the side has several. */
    ARRAY(const struct pool *) pools; /* In the order in which they were last measured. */
    struct interner metrics;
    /* For each of those metrics, the pool that it is taken from. */
    ARRAY(const struct pool *) metric_pools;
    const char *build; /* The ID of the latest executable, or NULL. */
};

/* Why a side lacks a benchmark that its suite has. */
enum absence { ABSENCE_NONE, ABSENCE_LEFT_OUT, ABSENCE_NOT_REACHED };

struct side {
    const char *name;
    struct results results;
    struct pools pools;
    struct interner names; /* Gives the index of each entry. */
    ARRAY(struct side_entry) entries;
    struct interner keys;         /* The keys by which another side's entries find their matches. */
    ARRAY(size_t) keyed;          /* For each key, the index of its entry. */
    struct interner absent;       /* Benchmarks that it ought to have, and lacks. */
    ARRAY(enum absence) absences; /* Why each of those is missing. */
    /* The results are a commit's. A lone benchmark then matches only one of its own name, and
     * compiling a benchmark never matches running it. */
    bool of_history;
};

/* Builds the pools and entries from the side's results. Call it again if the results grow. */
void side_arrange(struct side *side);
void side_deinit(struct side *side);
/* Fills an empty SIDE with one ENTRY of the side FROM, and borrows the entry's name. */
void side_init_of_entry(struct side *side, const struct side *from, const struct side_entry *entry);
/* The entry of SIDE that matches ENTRY of the OTHER side, or NULL. Two files of one benchmark each
 * always match. */
const struct side_entry *side_match(const struct side *side, const struct side *other,
                                    const struct side_entry *entry);
bool side_has_benchmark(const struct side *side, const char *benchmark);
/* Records that the side ought to have BENCHMARK, unless it does have it. */
void side_expect(struct side *side, const char *benchmark, enum absence absence);
enum absence side_absence(const struct side *side, const char *benchmark);
/* The last batch of the entry with this NAME, or NULL if there is no such entry. */
const struct batch *side_latest_batch(const struct side *side, const char *name);

const struct pool *side_entry_latest(const struct side_entry *entry);
const char *side_entry_benchmark(const struct side_entry *entry);
/* Whether POOL is of ENTRY's latest build. */
bool side_entry_is_current(const struct side_entry *entry, const struct pool *pool);
/*
 * The latest build's last pool that has METRIC, or NULL. A pool that was not instrumented is
 * preferred. ENTRY may be NULL.
 */
const struct pool *side_entry_pool(const struct side_entry *entry, const char *metric);
/* The first pool of a latest build that passes TEST, or NULL. */
const struct pool *side_find_current(const struct side *side, bool (*test)(const struct pool *));
/* Adds the batch_identity of each of the side's batches to IDENTITIES. */
void side_list_identities(const struct side *side, struct interner *identities);
