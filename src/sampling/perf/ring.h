/* A ring is the circular buffer through which the kernel sends the samples of one CPU. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/span.h"

struct ring {
    int fd;
    struct perf_event_mmap_page *page; /* NULL until it is mapped. The data follow this page. */
    uint64_t head, tail; /* How many bytes the kernel has written, and we have read. */
};

struct rings {
    struct ring *items;
    size_t count, capacity;
    size_t size; /* The bytes of data in each ring; a power of two. */
};

/* Maps every ring. On failure it returns false with errno set, and leaves none mapped. */
bool rings_map(struct rings *rings);
void rings_unmap(struct rings *rings);

struct ring_record {
    uint32_t type;
    uint16_t misc;
    struct span body;
};

/*
 * Hands over the records of all rings in order of time, up to NOW, which is in nanoseconds of
 * CLOCK_MONOTONIC. Samples must start with TID and TIME, and other records must end with them.
 */
void rings_drain(struct rings *rings, uint64_t now,
                 void (*take)(void *data, struct ring_record record), void *data);
