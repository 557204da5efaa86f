/*
 * Keeps whole pages of a traced process's memory, for work that reads thousands of small objects.
 * A system call for each of them would take several times as long.
 */
#pragma once

#include "ghc-perf/linux/tracee.h"

enum { CACHED_PAGE_SIZE = 4096, CACHED_PAGES = 1024 };

/* It starts zeroed. */
struct page_cache {
    /*
     * A page's address decides its slot. If that holds a pinned page, it takes the spare slot at
     * the end. An address of 0 marks a slot as empty.
     */
    uint64_t addresses[CACHED_PAGES + 1];
    char pages[CACHED_PAGES + 1][CACHED_PAGE_SIZE];
    bool is_pinned[CACHED_PAGES];
};

/* Call it whenever the memory may have changed, or is another process's. */
void page_cache_clear(struct page_cache *cache);
/* Keeps the pages that have been read so far, as they were then, until the cache is cleared. */
void page_cache_pin(struct page_cache *cache);
/* Reads all SIZE bytes at ADDRESS, or returns false. */
bool page_cache_read(struct page_cache *cache, const struct tracee *tracee, uint64_t address,
                     void *bytes, size_t size);
