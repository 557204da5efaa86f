/*
 * A set of byte strings that numbers them 0, 1, 2, ... in the order in which they are first added.
 * The numbers can then index arrays in the place of a hash table. All zeroes is the empty set.
 */
#pragma once

#include <stdint.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/span.h"

#define NOT_INTERNED UINT32_MAX

struct interned {
    char *text; /* It ends in NUL, and never moves. */
    uint32_t length, hash;
};

struct interner {
    ARRAY(struct interned) entries;
    uint32_t *slots; /* A hash table with open addressing: an entry's number plus one, or 0. */
    size_t slot_count;
};

void interner_deinit(struct interner *table);
/* Returns the key's number. A new key is copied. */
uint32_t interner_add(struct interner *table, struct span key);
/* The key's number, or NOT_INTERNED. */
uint32_t interner_find(const struct interner *table, struct span key);

/* Joins all the keys, in the order of their numbers. The caller frees the text. */
char *interner_join(const struct interner *table, const char *separator);

/* Adds TEXT, and returns whether it was new. */
static inline bool interner_add_new(struct interner *table, const char *text)
{
    size_t known = table->entries.count;
    return interner_add(table, span_of(text)) == known;
}

static inline bool interner_has(const struct interner *table, const char *text)
{
    return interner_find(table, span_of(text)) != NOT_INTERNED;
}

static inline const char *interner_text(const struct interner *table, uint32_t id)
{
    return table->entries.items[id].text;
}

static inline struct span interner_span(const struct interner *table, uint32_t id)
{
    return (struct span){table->entries.items[id].text, table->entries.items[id].length};
}
