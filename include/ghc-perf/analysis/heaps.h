/* The heap profiles in results, and what differs between two of them. */
#pragma once

#include "ghc-perf/analysis/side.h"
#include "ghc-perf/base/tally.h"
#include "ghc-perf/results/heap_profile.h"

/* Returns the pool's last batch that has a heap profile, or NULL. POOL may be NULL. */
const struct batch *pool_heap_batch(const struct pool *pool);
/* The same for the latest build of an ENTRY, which may be NULL. */
const struct batch *side_entry_heap_batch(const struct side_entry *entry);

/* The bytes of something on each of two sides. */
struct byte_change {
    char *name;
    double base, new;
};

/* All zeroes is the empty list. */
struct byte_changes {
    struct byte_change *items;
    size_t count, capacity;
};

/* Lists the few names that changed most, leaving out trifles. The largest growth comes first. */
void byte_changes_init(struct byte_changes *changes, const struct tally *base,
                       const struct tally *new);
void byte_changes_deinit(struct byte_changes *changes);

/* The described censuses of two profiles, with their classes matched by lasting name. */
struct heap_difference {
    struct heap_profile base, new;
    struct byte_changes classes;
    bool is_mixed; /* Only one is the runtime's own, so the classes are named differently. */
};

/* Each batch has a heap profile, and is among the results before it. */
MUST_USE struct error *heap_difference_init(struct heap_difference *difference,
                                            const struct results *base_results,
                                            const struct batch *base,
                                            const struct results *new_results,
                                            const struct batch *new);
void heap_difference_deinit(struct heap_difference *difference);

#define MIXED_HEAPS_WARNING                                                                        \
    "only one of the heap profiles is the runtime's own, so classes other than constructors do "   \
    "not match"

/* Returns the largest class with that lasting NAME, or NULL. */
const struct heap_class *heap_class_lasting_as(const struct heap_profile *profile,
                                               const char *name);
/* The caller frees the next two texts. */
/* Returns ", held by X, held by Y" for the steps after the first. */
char *heap_path_holders(const struct heap_path *path);
/*
 * The same for the path that must have most of the class's GROWTH, or else words that name none.
 * The heaviest need not be the one that grew. BEFORE is the class on the smaller side, or NULL.
 */
char *heap_growth_holders(const struct heap_class *class, double growth,
                          const struct heap_class *before);

/* The runtime's peak of live data may be this many times the largest census, plus these bytes. */
struct peak_allowance {
    double ratio, bytes;
};

/* A census comes only at some collections, so all of them may fall beside a short-lived peak. */
bool heap_lacks_peak(const struct pool *pool, const struct heap_profile *profile,
                     struct peak_allowance allowance);
/* Returns a warning if the pool's runtime found much more alive than any census did; or NULL. */
char *heap_missed_peak(const struct pool *pool, const struct heap_profile *profile);
