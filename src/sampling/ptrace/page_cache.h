/*
 * Keeps whole pages of a traced process's memory, for work that reads thousands of small objects.
 * A system call for each of them would take several times as long.
 */
#pragma once

#include "ghc-perf/linux/tracee.h"

enum { CACHED_PAGE_SIZE = 4096, CACHED_PAGES = 1024 };

/* It starts zeroed. */
struct page_cache {
    /* A page's address decides its slot. An address of 0 marks a slot as empty. */
    uint64_t addresses[CACHED_PAGES];
    char pages[CACHED_PAGES][CACHED_PAGE_SIZE];
};

/* Call it whenever the memory may have changed, or is another process's. */
void page_cache_clear(struct page_cache *cache);
/* Reads all SIZE bytes at ADDRESS, or returns false. */
bool page_cache_read(struct page_cache *cache, const struct tracee *tracee, uint64_t address,
                     void *bytes, size_t size);
