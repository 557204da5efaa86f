#include "ghc-perf/ghc/stg/thread_list.h"

#include "ghc/stg/event_wait.h"
#include "ghc/stg/thread.h"

enum { WORD = 8, MOST_GENERATIONS = 16, MOST_THREADS = 1 << 20, LARGEST_GENERATION = 1 << 12 };

/* The heap is made of megablocks, each of which starts with a descriptor for each of its blocks. */
enum {
    MEGABLOCK_SIZE = 1 << 20,
    BLOCK_SIZE = 1 << 12,
    DESCRIPTOR_SIZE = 64,
    DESCRIPTOR_GENERATION = 32,
    FIRST_BLOCK = 4, /* The descriptors themselves fill the blocks before this one. */
    MOST_SEARCHED_MEGABLOCKS = 4,
};

/* The values of a thread's what_next and why_blocked, from GHC's rts/Constants.h. */
enum { ACTION_KILLED = 3, ACTION_COMPLETE = 4 };
static const enum activity blockages[] = {
    [0] = ACTIVITY_READY,     [1] = ACTIVITY_ON_MVAR,     [2] = ACTIVITY_ON_OTHER,
    [3] = ACTIVITY_ON_IO,     [4] = ACTIVITY_ON_IO,       [5] = ACTIVITY_ON_DELAY,
    [6] = ACTIVITY_ON_STM,    [7] = ACTIVITY_ON_OTHER,    [8] = ACTIVITY_ON_OTHER,
    [9] = ACTIVITY_ON_OTHER,  [10] = ACTIVITY_ON_FOREIGN, [11] = ACTIVITY_ON_FOREIGN,
    [12] = ACTIVITY_ON_OTHER, [13] = ACTIVITY_READY,      [14] = ACTIVITY_ON_MVAR,
    [15] = ACTIVITY_ON_MVAR,
};

/* A generation starts with its number. The next is beside it, or is itself if there is only one. */
static bool is_youngest_generation(const struct stg_memory *memory, uint64_t generation)
{
    uint64_t next = stg_word(memory, generation + memory->layout.at.generation_next);
    return generation && (uint32_t)stg_word(memory, generation) == 0 &&
           next - generation < LARGEST_GENERATION;
}

/* The allocation area belongs to the youngest generation, and is among the first blocks taken. */
uint64_t stg_find_generations(const struct stg_memory *memory, uint64_t start, uint64_t end)
{
    uint64_t limit = start + (uint64_t)MOST_SEARCHED_MEGABLOCKS * MEGABLOCK_SIZE;
    if (start % MEGABLOCK_SIZE)
        return 0;
    for (uint64_t megablock = start; megablock < end && megablock < limit;
         megablock += MEGABLOCK_SIZE) {
        for (uint64_t block = FIRST_BLOCK; block < MEGABLOCK_SIZE / BLOCK_SIZE; block++) {
            uint64_t descriptor = megablock + block * DESCRIPTOR_SIZE;
            if (stg_word(memory, descriptor) != megablock + block * BLOCK_SIZE)
                break;
            uint64_t generation = stg_word(memory, descriptor + DESCRIPTOR_GENERATION);
            if (is_youngest_generation(memory, generation))
                return generation;
        }
    }
    return 0;
}

/* A label is an array of bytes, whose length follows its header. */
static void read_label(const struct stg_memory *memory, struct stg_thread *thread)
{
    unsigned offset = memory->layout.at.thread_label;
    uint64_t pointer = offset ? stg_thread_field(memory, thread->address, offset) : 0;
    uint64_t array;
    if (!pointer || !stg_object(memory, pointer, &array).type)
        return;
    uint64_t length = stg_word(memory, array + memory->layout.header);
    if (length > LONGEST_THREAD_LABEL)
        length = LONGEST_THREAD_LABEL;
    if (!memory->read(memory->data, array + memory->layout.header + WORD, thread->label, length))
        thread->label[0] = '\0';
}

static enum activity activity_of(const struct stg_memory *memory, uint64_t thread)
{
    const struct stg_offsets *at = &memory->layout.at;
    uint16_t blockage = (uint16_t)stg_thread_field(memory, thread, at->thread_blockage);
    enum activity activity =
        blockage < COUNT_OF(blockages) ? blockages[blockage] : ACTIVITY_ON_OTHER;
    if (activity == ACTIVITY_ON_MVAR)
        return stg_reason_for_mvar_wait(memory, thread);
    if (activity != ACTIVITY_READY)
        return activity;
    uint64_t base =
        stg_thread_field(memory, thread, at->thread_capability) + at->base_in_capability;
    return stg_running_thread(memory, base) == thread ? ACTIVITY_MUTATOR : ACTIVITY_READY;
}

/* A thread that has ended stays on its list until it is collected. */
static void add_if_alive(const struct stg_memory *memory, uint64_t address,
                         struct stg_threads *threads)
{
    const struct stg_offsets *at = &memory->layout.at;
    uint16_t action = (uint16_t)stg_thread_field(memory, address, at->thread_action);
    if (action == ACTION_KILLED || action == ACTION_COMPLETE)
        return;
    struct stg_thread thread = {
        .address = address,
        .id = (uint32_t)stg_thread_field(memory, address, at->thread_id),
        .is_bound = stg_thread_field(memory, address, at->thread_bound) != 0,
    };
    thread.activity = activity_of(memory, address);
    read_label(memory, &thread);
    ARRAY_PUSH(*threads, thread);
}

/* Adds the list whose head is at HEAD. It must end with a constructor, which marks the end. */
static bool add_list(const struct stg_memory *memory, uint64_t head, struct stg_threads *threads)
{
    uint64_t pointer = stg_word(memory, head);
    for (size_t count = 0; pointer && count < MOST_THREADS; count++) {
        uint64_t thread;
        uint32_t type = stg_object(memory, pointer, &thread).type;
        if (type != memory->layout.types.thread)
            return type == memory->layout.types.constructor_last;
        add_if_alive(memory, thread, threads);
        pointer = stg_thread_field(memory, thread, memory->layout.at.thread_next);
    }
    return false;
}

static int by_id(const void *a, const void *b)
{
    uint32_t left = ((const struct stg_thread *)a)->id;
    uint32_t right = ((const struct stg_thread *)b)->id;
    return (left > right) - (left < right);
}

/* A collection moves threads from one list to another, so they may be met twice. */
static void sort_without_repeats(struct stg_threads *threads)
{
    if (!threads->count)
        return;
    qsort(threads->items, threads->count, sizeof *threads->items, by_id);
    size_t kept = 1;
    for (size_t i = 1; i < threads->count; i++)
        if (threads->items[i].id != threads->items[kept - 1].id)
            threads->items[kept++] = threads->items[i];
    threads->count = kept;
}

bool stg_list_threads(const struct stg_memory *memory, uint64_t youngest,
                      struct stg_threads *threads)
{
    const struct stg_offsets *at = &memory->layout.at;
    uint64_t size = stg_word(memory, youngest + at->generation_next) - youngest;
    uint64_t generation = youngest;
    threads->count = 0;
    for (size_t count = 0; count < MOST_GENERATIONS; count++) {
        if (!add_list(memory, generation + at->generation_threads, threads))
            return false;
        if (size && !add_list(memory, generation + size - at->generation_old_threads, threads))
            return false;
        uint64_t next = stg_word(memory, generation + at->generation_next);
        if (next == generation) {
            sort_without_repeats(threads);
            /* A lone generation does not show its size, so its threads are hidden during a GC. */
            return size || threads->count;
        }
        generation = next;
    }
    return false;
}

/* Without labels, they are known by being started before the main thread, and by waiting in C. */
bool stg_is_manager(const struct stg_thread *thread, uint32_t main_id)
{
    if (*thread->label)
        return starts_with(thread->label, "IOManager on cap ") ||
               equal(thread->label, "TimerManager");
    return thread->id < main_id && thread->activity == ACTIVITY_ON_FOREIGN;
}
