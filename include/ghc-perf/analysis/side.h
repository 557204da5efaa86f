/* One side of a comparison: a file's or a command's results, by benchmark. */
#pragma once

#include "ghc-perf/analysis/pool.h"

struct side_entry {
    const char *name; /* the benchmark; with its command and parameters if the side has several */
    ARRAY(const struct pool *) pools;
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
/* The latest build's last pool that has METRIC, preferring one that was not sampled; or NULL. ENTRY
 * may be NULL.
 */
const struct pool *side_entry_pool(const struct side_entry *entry, const char *metric);
