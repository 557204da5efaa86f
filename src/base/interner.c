#include "ghc-perf/base/interner.h"

#include "ghc-perf/base/strbuf.h"

enum { FIRST_SLOT_COUNT = 16 }; /* The count is always a power of two. */

/* The slot that holds KEY, or the empty one where it belongs. */
static uint32_t *find_slot(const struct interner *table, struct span key, uint32_t hash)
{
    size_t mask = table->slot_count - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        uint32_t *slot = &table->slots[i];
        if (!*slot)
            return slot;
        uint32_t id = *slot - 1;
        if (table->entries.items[id].hash == hash && span_equal(interner_span(table, id), key))
            return slot;
    }
}

static void grow(struct interner *table)
{
    free(table->slots);
    table->slot_count = table->slot_count ? table->slot_count * 2 : FIRST_SLOT_COUNT;
    table->slots = xcalloc(table->slot_count, sizeof *table->slots);
    for (uint32_t id = 0; id < table->entries.count; id++)
        *find_slot(table, interner_span(table, id), table->entries.items[id].hash) = id + 1;
}

void interner_deinit(struct interner *table)
{
    for (size_t i = 0; i < table->entries.count; i++)
        free(table->entries.items[i].text);
    free(table->entries.items);
    free(table->slots);
    *table = (struct interner){0};
}

uint32_t interner_add(struct interner *table, struct span key)
{
    if (key.length >= UINT32_MAX || table->entries.count >= UINT32_MAX - 1)
        out_of_memory();
    if (table->entries.count * 2 >= table->slot_count)
        grow(table);
    uint32_t hash = span_hash(key);
    uint32_t *slot = find_slot(table, key, hash);
    if (!*slot) {
        char *text = xcalloc(key.length + 1, 1);
        if (key.length)
            memcpy(text, key.data, key.length);
        struct interned entry = {.text = text, .length = (uint32_t)key.length, .hash = hash};
        ARRAY_PUSH(table->entries, entry);
        *slot = (uint32_t)table->entries.count;
    }
    return *slot - 1;
}

uint32_t interner_find(const struct interner *table, struct span key)
{
    if (!table->slot_count)
        return NOT_INTERNED;
    uint32_t slot = *find_slot(table, key, span_hash(key));
    return slot ? slot - 1 : NOT_INTERNED;
}

char *interner_join(const struct interner *table, const char *separator)
{
    struct strbuf joined = {0};
    for (uint32_t id = 0; id < table->entries.count; id++)
        strbuf_list(&joined, separator, interner_text(table, id));
    return strbuf_take(&joined);
}
