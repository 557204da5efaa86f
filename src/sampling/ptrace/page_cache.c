#include "sampling/ptrace/page_cache.h"

#include <string.h>

void page_cache_clear(struct page_cache *cache)
{
    memset(cache->addresses, 0, sizeof cache->addresses);
    memset(cache->is_pinned, 0, sizeof cache->is_pinned);
}

void page_cache_pin(struct page_cache *cache)
{
    for (size_t slot = 0; slot < CACHED_PAGES; slot++)
        cache->is_pinned[slot] = cache->addresses[slot] != 0;
}

/* Returns the bytes of the page that starts at ADDRESS, or NULL if it cannot be read. */
static const char *page_at(struct page_cache *cache, const struct tracee *tracee, uint64_t address)
{
    size_t slot = address / CACHED_PAGE_SIZE % CACHED_PAGES;
    if (cache->is_pinned[slot] && cache->addresses[slot] != address)
        slot = CACHED_PAGES;
    if (cache->addresses[slot] != address) {
        bool is_read = tracee_read_all(tracee, address, cache->pages[slot], CACHED_PAGE_SIZE);
        cache->addresses[slot] = is_read ? address : 0;
    }
    return cache->addresses[slot] ? cache->pages[slot] : NULL;
}

bool page_cache_read(struct page_cache *cache, const struct tracee *tracee, uint64_t address,
                     void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t offset = (address + done) % CACHED_PAGE_SIZE;
        const char *page = page_at(cache, tracee, address + done - offset);
        if (!page)
            return false;
        size_t length = CACHED_PAGE_SIZE - offset;
        if (length > size - done)
            length = size - done;
        memcpy((char *)bytes + done, page + offset, length);
        done += length;
    }
    return true;
}
