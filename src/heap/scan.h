/*
 * A scan steps through every object of a snapshot, and counts it in its class. It also rewrites the
 * object's header in the copy, so that marking needs no other record of the object.
 */
#pragma once

#include "heap/snapshot.h"
#include "heap/tables.h"

/* A rewritten header has these flags, then the index of its table's entry, then its path. */
enum {
    HEADER_IS_REWRITTEN = 1, /* No address of code has this bit. */
    HEADER_IS_SHARED = 2,    /* The object has more than one holder. */
    HEADER_ENTRY_SHIFT = 2,
    HEADER_PATH_SHIFT = 32, /* The path is 0 until the object has been reached. */
};

struct class_total {
    uint64_t words, count;
};

/* An object of the snapshot. */
struct object_at {
    uint32_t place;
    uint32_t group; /* Its index. */
};

struct objects_at {
    struct object_at *items;
    size_t count, capacity;
};

struct scan {
    struct heap_snapshot *snapshot;
    struct tables *tables;
    uint64_t *starts; /* A bit for each place, which is set where an object starts. */
    ARRAY(struct class_total) totals;   /* By class. Later classes have none. */
    ARRAY(struct class_total) by_entry; /* The same by entry of the tables, for scanned objects. */
    uint64_t live_words, objects;
    uint64_t unread_words;     /* Those of groups that held something other than objects. */
    uint64_t pinned_words;     /* Those of the groups of small pinned objects. */
    uint64_t evaluating_words; /* Those of thunks that are being evaluated. */
    struct objects_at threads, weak_pointers, stacks;
};

void scan_init(struct scan *scan, struct heap_snapshot *snapshot, struct tables *tables);
void scan_deinit(struct scan *scan);

/* Returns the class that a group counts in as a whole, if its objects are not scanned. */
uint32_t scan_class_of_group(struct scan *scan, const struct group *group);
void scan_count(struct scan *scan, uint32_t class, uint64_t words, uint64_t count);
/*
 * Returns the entry of the object that POINTER leads to, or NO_ENTRY.
 * It need not be in the heap.
 */
uint32_t scan_entry_at(struct scan *scan, uint64_t pointer);

#define NO_ENTRY UINT32_MAX

static inline uint32_t header_entry(uint64_t header)
{
    return (uint32_t)header >> HEADER_ENTRY_SHIFT;
}

static inline bool scan_starts_object(const struct scan *scan, uint64_t place)
{
    return scan->starts[place / 64] >> (place % 64) & 1;
}

static inline void scan_add_object(struct scan *scan, uint64_t place, uint32_t entry)
{
    scan->snapshot->words[place] = (uint64_t)entry << HEADER_ENTRY_SHIFT | HEADER_IS_REWRITTEN;
    scan->starts[place / 64] |= UINT64_C(1) << (place % 64);
}

/* The parts of the object at WITHIN words into GROUP, whose table's entry is ENTRY. */
static inline struct stg_parts scan_parts(const struct scan *scan, const struct table_entry *entry,
                                          const struct group *group, uint64_t within)
{
    uint64_t room = group->words - within;
    if (entry->parts.words)
        return entry->parts.words <= room ? entry->parts : (struct stg_parts){0};
    return stg_parts_of(scan->tables->runtime, &entry->table,
                        scan->snapshot->words + group->place + within, room,
                        group->address + within * STG_WORD);
}
