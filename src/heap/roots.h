/*
 * Copies what a census needs from outside the heap: the static data, which has the CAFs, and the
 * table of stable pointers. Neither needs symbols.
 */
#pragma once

#include <sys/types.h>

#include "heap/snapshot.h"

struct address_range {
    uint64_t start, end;
};

struct address_ranges {
    struct address_range *items;
    size_t count, capacity;
};

/* The writable memory of a process. Each list is in order of address. */
struct process_areas {
    struct address_range heap;
    struct address_ranges data;   /* That of its files, with the zeroed data that follows. */
    struct address_ranges others; /* Among them is the memory of malloc. */
};

/* IN_HEAP is any address in the heap. The heap's range is empty if it is not found. */
void process_areas_init(struct process_areas *areas, pid_t tid, uint64_t in_heap);
void process_areas_deinit(struct process_areas *areas);

void copy_static_data(struct heap_snapshot *snapshot, const struct stg_memory *memory, pid_t tid,
                      const struct process_areas *areas);
/*
 * *VARIABLE is the address of the runtime's pointer to the table. If it is 0, the static data of
 * the snapshot is searched for that.
 */
void copy_stable_pointers(struct heap_snapshot *snapshot, const struct stg_memory *memory,
                          const struct process_areas *areas, uint64_t *variable);
