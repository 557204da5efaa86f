/*
 * A copy of the live heap, taken at the end of a major collection while the program is stopped.
 * ghc/stg/storage.h defines the terms. A place is the index of a word in the copy.
 */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/ghc/stg/storage.h"

enum group_kind {
    GROUP_OBJECTS, /* Objects follow one another from its start. */
    GROUP_LARGE,   /* It holds one object. */
    /* It holds byte arrays, dead and alive, which only the pointers to them reveal. */
    GROUP_PINNED,
    GROUP_LARGE_PINNED, /* It holds one byte array, of which only the start is copied. */
    GROUP_COMPACT,      /* It stands for a compact region. None of it is copied. */
};

/* A group of blocks that holds live objects. */
struct group {
    uint64_t address;
    uint64_t words; /* Those that are in use. */
    uint32_t place, copied_words;
    enum group_kind kind;
};

/* Static data that the program has written to. Its live CAFs can only be there. */
struct static_range {
    uint64_t address, words;
    uint64_t index; /* That of its first word among the snapshot's static words. */
};

/* All zeroes is the empty snapshot. One that is taken again reuses its memory. */
struct heap_snapshot {
    uint64_t start, end; /* The bounds of the heap. */
    bool is_threaded;
    ARRAY(struct group) groups;
    uint32_t *group_numbers; /* For each block of the heap: its group's index plus one, or 0. */
    uint64_t *words;
    size_t word_count, mapped_bytes;

    ARRAY(struct static_range) static_ranges; /* In order of address. */
    ARRAY(uint64_t) static_words;
    ARRAY(uint64_t) stable_pointers;
};

void heap_snapshot_deinit(struct heap_snapshot *snapshot);
/*
 * Copies the heap between those bounds. Returns NULL, or else why it could not, which is a static
 * text. MEMORY is read by two threads at once.
 */
const char *heap_snapshot_take(struct heap_snapshot *snapshot, const struct stg_memory *memory,
                               uint64_t start, uint64_t end);

static inline bool heap_snapshot_covers(const struct heap_snapshot *snapshot, uint64_t address)
{
    return address - snapshot->start < snapshot->end - snapshot->start;
}

/* Returns the group that holds ADDRESS, or NULL. */
static inline const struct group *heap_snapshot_group(const struct heap_snapshot *snapshot,
                                                      uint64_t address)
{
    if (!heap_snapshot_covers(snapshot, address))
        return NULL;
    uint32_t number = snapshot->group_numbers[(address - snapshot->start) / STG_BLOCK_SIZE];
    return number ? &snapshot->groups.items[number - 1] : NULL;
}

/* Returns the copy of the static word at ADDRESS, or NULL. *ROOM gets the words from there on. */
const uint64_t *heap_snapshot_static(const struct heap_snapshot *snapshot, uint64_t address,
                                     uint64_t *room);
