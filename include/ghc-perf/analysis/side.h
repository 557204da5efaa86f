/* One side of a comparison: a file's or a command's results, by benchmark. */
#pragma once

#include "ghc-perf/analysis/pool.h"

struct side_entry {
    const char *name; /* the benchmark; with its command and parameters if the side has several */
    ARRAY(const struct pool *) pools; /* the one that was measured last comes last */
};

struct side {
    const char *name;
    struct results results;
    struct pools pools;
    struct interner names;
    ARRAY(struct side_entry) entries;
    bool by_name_only; /* even a lone benchmark matches only one of its name */
};

/* Arranges the side's results, once they are complete. It may be called again after they grow. */
void side_arrange(struct side *side);
void side_deinit(struct side *side);

/* The entry that matches one of another side's, or NULL. Sides of one benchmark each always match.
 */
const struct side_entry *side_match(const struct side *side, const struct side *other,
                                    const struct side_entry *entry);
const struct pool *side_entry_latest(const struct side_entry *entry);
/* Whether POOL is of ENTRY's latest build. */
bool side_entry_is_current(const struct side_entry *entry, const struct pool *pool);
/* The latest build's last pool that has METRIC, preferring one that was not sampled; or NULL. ENTRY
 * may be NULL.
 */
const struct pool *side_entry_pool(const struct side_entry *entry, const char *metric);
/* The first pool of a latest build that passes TEST, or NULL. */
const struct pool *side_find_current(const struct side *side, bool (*test)(const struct pool *));
/* Whether SIDE has a copy of what OF measured last. */
bool side_holds_last_batch(const struct side *side, const struct side *of);
