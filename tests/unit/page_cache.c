/* The cache of a process's pages, tried on the memory of this one. */
#include "sampling/ptrace/page_cache.h"

#include <sys/mman.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "unit.h"

/* The mapping is longer than the cache, so its first page and its last share a slot. */
static const size_t mapped_size = (size_t)(CACHED_PAGES + 1) * CACHED_PAGE_SIZE;

static char *map_pattern(void)
{
    char *bytes =
        mmap(NULL, mapped_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(bytes, MAP_FAILED);
    for (size_t i = 0; i < mapped_size; i++)
        bytes[i] = (char)(i % 127);
    return bytes;
}

static bool read_own(struct page_cache *cache, const char *from, char *to, size_t size)
{
    struct tracee self = {.tid = getpid(), .pid = getpid()};
    return page_cache_read(cache, &self, (uintptr_t)from, to, size);
}

static void reads_may_cross_pages_and_share_slots(void **state)
{
    AUTO_FREE struct page_cache *cache = xcalloc(1, sizeof *cache);
    AUTO_FREE char *copy = xcalloc(1, mapped_size);
    char *bytes = map_pattern();
    assert_true(read_own(cache, bytes + 5, copy, mapped_size - 9));
    assert_memory_equal(copy, bytes + 5, mapped_size - 9);
    assert_true(read_own(cache, bytes, copy, 8));
    assert_memory_equal(copy, bytes, 8);
    munmap(bytes, mapped_size);
}

static void a_change_is_seen_once_the_cache_is_cleared(void **state)
{
    AUTO_FREE struct page_cache *cache = xcalloc(1, sizeof *cache);
    char *bytes = map_pattern();
    char seen;
    assert_true(read_own(cache, bytes + 1, &seen, 1));
    bytes[1] = 'x';
    assert_true(read_own(cache, bytes + 1, &seen, 1));
    assert_int_equal(seen, 1);
    page_cache_clear(cache);
    assert_true(read_own(cache, bytes + 1, &seen, 1));
    assert_int_equal(seen, 'x');
    munmap(bytes, mapped_size);
}

static void a_pinned_page_outlasts_the_others_of_its_slot(void **state)
{
    AUTO_FREE struct page_cache *cache = xcalloc(1, sizeof *cache);
    char *bytes = map_pattern();
    char *last_page = bytes + mapped_size - CACHED_PAGE_SIZE;
    char seen;
    assert_true(read_own(cache, bytes + 1, &seen, 1));
    page_cache_pin(cache);
    bytes[1] = 'x';
    assert_true(read_own(cache, last_page + 1, &seen, 1));
    assert_int_equal(seen, last_page[1]);
    assert_true(read_own(cache, bytes + 1, &seen, 1));
    assert_int_equal(seen, 1);
    munmap(bytes, mapped_size);
}

static void unmapped_memory_is_not_read(void **state)
{
    AUTO_FREE struct page_cache *cache = xcalloc(1, sizeof *cache);
    char *bytes = map_pattern();
    size_t kept = mapped_size / 2 / (size_t)getpagesize() * (size_t)getpagesize();
    munmap(bytes + kept, mapped_size - kept);
    char word[8];
    assert_true(read_own(cache, bytes + kept - 8, word, sizeof word));
    assert_false(read_own(cache, bytes + kept - 7, word, sizeof word));
    assert_false(read_own(cache, NULL, word, sizeof word));
    munmap(bytes, kept);
}

UNIT_GROUP(page_cache)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_may_cross_pages_and_share_slots),
        cmocka_unit_test(a_change_is_seen_once_the_cache_is_cleared),
        cmocka_unit_test(a_pinned_page_outlasts_the_others_of_its_slot),
        cmocka_unit_test(unmapped_memory_is_not_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
