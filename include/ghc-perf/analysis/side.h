/* One side of a comparison: a file's or a command's results, by benchmark. */
#pragma once

#include "ghc-perf/analysis/pool.h"

/* The pools of one benchmark, with one command and set of parameters. */
struct side_entry {
    const char *name; /* the benchmark; with its command and parameters if the side has several */
    ARRAY(const struct pool *) pools; /* the one that was measured last comes last */
    struct interner metrics;
    ARRAY(const struct pool *) sources; /* for each of those metrics, the pool that counts */
    const char *build;                  /* the latest executable's ID, or NULL */
};

/* Why a side lacks a benchmark that its suite has. */
enum absence { ABSENCE_NONE, ABSENCE_LEFT_OUT, ABSENCE_NOT_REACHED };

struct side {
    const char *name;
    struct results results;
    struct pools pools;
    struct interner names;
    ARRAY(struct side_entry) entries;
    struct interner keys; /* by which other sides find an entry */
    ARRAY(size_t) keyed;  /* for each key, the place of that entry */
    struct interner absent;
    ARRAY(enum absence) absences;
    /* It is a commit's. A lone benchmark then matches only its namesake, and a compile no run. */
    bool of_history;
};

/* Arranges the side's results, once they are complete. It may be called again after they grow. */
void side_arrange(struct side *side);
void side_deinit(struct side *side);
/* The entry that matches one of another side's, or NULL. Sides of one benchmark each always match.
 */
const struct side_entry *side_match(const struct side *side, const struct side *other,
                                    const struct side_entry *entry);
bool side_has_benchmark(const struct side *side, const char *benchmark);
/* Records that the side ought to have BENCHMARK, unless it does have it. */
void side_expect(struct side *side, const char *benchmark, enum absence absence);
enum absence side_absence(const struct side *side, const char *benchmark);

const struct pool *side_entry_latest(const struct side_entry *entry);
const char *side_entry_benchmark(const struct side_entry *entry);
/* Whether POOL is of ENTRY's latest build. */
bool side_entry_is_current(const struct side_entry *entry, const struct pool *pool);
/* The latest build's last pool that has METRIC, preferring one that was not sampled; or NULL. ENTRY
 * may be NULL.
 */
const struct pool *side_entry_pool(const struct side_entry *entry, const char *metric);
/* The first pool of a latest build that passes TEST, or NULL. */
const struct pool *side_find_current(const struct side *side, bool (*test)(const struct pool *));
/* Adds the identity of each of its batches. */
void side_list_identities(const struct side *side, struct interner *identities);
