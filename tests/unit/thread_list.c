/* Lists of Haskell threads in a made-up heap, whole or as a collection may leave them. */
#include "ghc-perf/ghc/stg/thread_list.h"

#include <string.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/ghc/stg/storage.h"
#include "unit.h"

/* These are addresses in the heap. The info tables lie just before the first two. */
enum { THREAD_CODE = 64, END_CODE = 128, END = 192, GENERATION = 256, FIRST_THREAD = 1024 };
enum { THREADS = 10, THREAD_SIZE = 256, HEAP_SIZE = FIRST_THREAD + THREADS * THREAD_SIZE };

struct heap {
    char bytes[HEAP_SIZE];
    size_t reads;
};

static bool read_heap(void *data, uint64_t address, void *bytes, size_t size)
{
    struct heap *heap = data;
    heap->reads++;
    if (address > HEAP_SIZE || size > HEAP_SIZE - address)
        return false;
    memcpy(bytes, heap->bytes + address, size);
    return true;
}

static bool is_code(void *data, uint64_t address)
{
    return address == THREAD_CODE || address == END_CODE;
}

static void put(struct heap *heap, uint64_t address, uint64_t word)
{
    memcpy(heap->bytes + address, &word, sizeof word);
}

/* Lists a heap whose last thread is followed by LAST. Returns the number of threads, or 0. */
static size_t list_ending_in(struct heap *heap, uint64_t last)
{
    AUTO_FREE struct stg_cache *cache = xcalloc(1, sizeof *cache);
    struct stg_layout layout = stg_layout_of("9.6.6", false);
    put(heap, THREAD_CODE - 8, layout.types.thread);
    put(heap, END_CODE - 8, layout.types.constructor_last);
    put(heap, END, END_CODE);
    put(heap, GENERATION + offsetof(struct stg_generation, next), GENERATION);
    put(heap, GENERATION + offsetof(struct stg_generation, threads), FIRST_THREAD);
    for (uint64_t id = 1; id <= THREADS; id++) {
        uint64_t thread = FIRST_THREAD + (id - 1) * THREAD_SIZE;
        uint64_t fields = thread + layout.header;
        put(heap, thread, THREAD_CODE);
        put(heap, fields + layout.at.thread_id, id);
        put(heap, fields + layout.at.thread_next, id < THREADS ? thread + THREAD_SIZE : last);
    }
    struct stg_memory memory = {
        .layout = layout, .read = read_heap, .is_code = is_code, .data = heap, .cache = cache};
    struct stg_threads threads = {0};
    bool is_listed = stg_list_threads(&memory, GENERATION, &threads);
    free(threads.items);
    return is_listed ? threads.count : 0;
}

static void a_list_that_ends_gives_its_threads(void **state)
{
    struct heap heap = {0};
    assert_int_equal(list_ending_in(&heap, END), THREADS);
}

static void a_circle_is_given_up_soon(void **state)
{
    for (uint64_t i = 0; i < THREADS; i++) {
        struct heap heap = {0};
        assert_int_equal(list_ending_in(&heap, FIRST_THREAD + i * THREAD_SIZE), 0);
        assert_in_range(heap.reads, THREADS, 100 * THREADS);
    }
}

UNIT_GROUP(thread_list)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_that_ends_gives_its_threads),
        cmocka_unit_test(a_circle_is_given_up_soon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
