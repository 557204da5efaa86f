/* The buffers through which the kernel sends samples, one for each CPU. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/span.h"

struct ring {
    int fd;
    struct perf_event_mmap_page *page; /* NULL until mapped */
    uint64_t head, tail;
};

struct rings {
    struct ring *items;
    size_t count, capacity;
    size_t size; /* of each one's data */
};

/* Maps every ring at rings->size; false with errno set, and none mapped. */
bool rings_map(struct rings *rings);
void rings_unmap(struct rings *rings);

struct ring_record {
    uint32_t type;
    uint16_t misc;
    struct span body;
};

/*
 * Hands over the records of all rings in order of time, up to NOW on CLOCK_MONOTONIC. Samples
 * must start with TID and TIME, and other records end with them.
 */
void rings_drain(struct rings *rings, uint64_t now,
                 void (*take)(void *data, struct ring_record record), void *data);
