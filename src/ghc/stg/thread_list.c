#include "ghc-perf/ghc/stg/thread_list.h"

#include "ghc-perf/base/sorted.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/ghc/stg/stack.h"
#include "ghc-perf/ghc/stg/storage.h"
#include "ghc/stg/event_wait.h"
#include "ghc/stg/thread.h"

enum {
    MOST_THREADS = 1 << 20,
    GENERATION_THREADS = offsetof(struct stg_generation, threads),
    NEXT_GENERATION = offsetof(struct stg_generation, next),
};

enum {
    THREAD_SIZE = 120,  /* These bytes of its fields include its count of allocation. */
    MANAGER_CHECKS = 3, /* A thread is asked this many times whether it is a manager. */
};

/* The values of a thread's why_blocked, from GHC's rts/Constants.h. */
static const enum activity blockages[] = {
    [0] = ACTIVITY_READY,     [1] = ACTIVITY_ON_MVAR,     [2] = ACTIVITY_ON_OTHER,
    [3] = ACTIVITY_ON_IO,     [4] = ACTIVITY_ON_IO,       [5] = ACTIVITY_ON_DELAY,
    [6] = ACTIVITY_ON_STM,    [7] = ACTIVITY_ON_OTHER,    [8] = ACTIVITY_ON_OTHER,
    [9] = ACTIVITY_ON_OTHER,  [10] = ACTIVITY_ON_FOREIGN, [11] = ACTIVITY_ON_FOREIGN,
    [12] = ACTIVITY_ON_OTHER, [13] = ACTIVITY_READY,      [14] = ACTIVITY_ON_MVAR,
    [15] = ACTIVITY_ON_MVAR,
};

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
    if (!memory->read(memory->data, array + memory->layout.header + STG_WORD, thread->label,
                      length))
        thread->label[0] = '\0';
    /* The label may have been cut within a character. */
    while (length && !utf8_is_valid(span_of(thread->label)))
        thread->label[--length] = '\0';
}

struct listing {
    const struct stg_memory *memory;
    const struct stg_threads *before;
    struct stg_threads now;
};

static const struct stg_thread *find_thread(const struct stg_threads *threads, uint64_t id)
{
    return find_by_first_field(threads->items, threads->count, sizeof *threads->items, id);
}

static uint32_t signature_of(const struct stg_memory *memory, uint64_t thread)
{
    char fields[THREAD_SIZE];
    if (!memory->read(memory->data, thread + memory->layout.header, fields, sizeof fields))
        return 0;
    return span_hash((struct span){fields, sizeof fields});
}

/* A thread stays marked as making its call until it has got its capability back. */
static void look_into_call(const struct stg_memory *memory, struct stg_thread *thread)
{
    if (thread->calls_seen++ < MANAGER_CHECKS)
        thread->is_manager = thread->is_manager || stg_is_manager(memory, thread->address);
    if (stg_is_returning(memory, stg_base_of(memory, thread->address), thread->address))
        thread->activity = ACTIVITY_READY;
}

/* A thread that is not blocked is running if its capability says so. */
static void find_out_if_running(const struct stg_memory *memory, struct stg_thread *thread)
{
    uint64_t base = stg_base_of(memory, thread->address);
    if (stg_running_thread(memory, base) != thread->address)
        return;
    thread->activity = ACTIVITY_MUTATOR;
    thread->os_thread = stg_capability_holder(memory, base);
}

/* Fills in a THREAD that has only its ID, its address and the results of the manager checks. */
static void describe(const struct stg_memory *memory, struct stg_thread *thread)
{
    const struct stg_offsets *at = &memory->layout.at;
    uint16_t blockage = (uint16_t)stg_thread_field(memory, thread->address, at->thread_blockage);
    thread->activity = blockage < COUNT_OF(blockages) ? blockages[blockage] : ACTIVITY_ON_OTHER;
    thread->is_bound = stg_thread_field(memory, thread->address, at->thread_bound) != 0;
    read_label(memory, thread);
    /* Calls may follow one another, and threads take turns, without a change of signature. */
    bool is_settled = thread->activity != ACTIVITY_ON_FOREIGN && thread->activity != ACTIVITY_READY;
    if (thread->activity == ACTIVITY_ON_MVAR)
        thread->activity = stg_reason_for_mvar_wait(memory, thread->address, &is_settled);
    else if (thread->activity == ACTIVITY_READY)
        find_out_if_running(memory, thread);
    else if (thread->activity == ACTIVITY_ON_FOREIGN)
        look_into_call(memory, thread);
    if (starts_with(thread->label, "IOManager on cap ") || equal(thread->label, "TimerManager"))
        thread->is_manager = true;
    if (!is_settled)
        thread->signature = 0;
}

void stg_read_ahead(const struct stg_memory *memory, const struct stg_thread *thread)
{
    struct stg_thread described = *thread;
    describe(memory, &described);
    struct stg_stack walked;
    stg_walk_thread(memory, thread->address, false, &walked);
}

/* A thread that has ended stays on its list until it is collected. */
static void add_if_alive(struct listing *listing, uint64_t address)
{
    const struct stg_memory *memory = listing->memory;
    const struct stg_offsets *at = &memory->layout.at;
    uint16_t action = (uint16_t)stg_thread_field(memory, address, at->thread_action);
    if (stg_action_is_end(action))
        return;
    struct stg_thread thread = {
        .id = stg_thread_id(memory, address),
        .address = address,
        .signature = signature_of(memory, address),
    };
    const struct stg_thread *before = find_thread(listing->before, thread.id);
    if (before && before->signature && before->signature == thread.signature &&
        before->address == address) {
        thread = *before;
        thread.is_unchanged = true;
    } else {
        thread.is_manager = before && before->is_manager;
        thread.calls_seen = before ? before->calls_seen : 0;
        describe(memory, &thread);
    }
    ARRAY_PUSH(listing->now, thread);
}

/*
 * Adds the list whose head is at HEAD. It must end with a constructor, which marks the end. A list
 * that is read while a collection relinks it can lead in a circle, which Brent's method finds.
 */
static bool add_list(struct listing *listing, uint64_t head)
{
    const struct stg_memory *memory = listing->memory;
    uint64_t pointer = stg_word(memory, head);
    uint64_t landmark = 0;
    for (size_t count = 0; pointer && pointer != landmark && count < MOST_THREADS; count++) {
        bool is_power_of_two = (count & (count - 1)) == 0;
        if (is_power_of_two)
            landmark = pointer;
        uint64_t thread;
        uint32_t type = stg_object(memory, pointer, &thread).type;
        if (type != memory->layout.types.thread)
            return type == memory->layout.types.constructor_last;
        pointer = stg_thread_field(memory, thread, memory->layout.at.thread_next);
        add_if_alive(listing, thread);
    }
    return false;
}

/* A collection moves threads from one list to another, so they may be met twice. */
static void sort_without_repeats(struct stg_threads *threads)
{
    if (!threads->count)
        return;
    sort_by_first_field(threads->items, threads->count, sizeof *threads->items);
    size_t kept = 1;
    for (size_t i = 1; i < threads->count; i++)
        if (threads->items[i].id != threads->items[kept - 1].id)
            threads->items[kept++] = threads->items[i];
    threads->count = kept;
}

static bool add_generations(struct listing *listing, uint64_t youngest)
{
    const struct stg_offsets *at = &listing->memory->layout.at;
    uint64_t size = stg_word(listing->memory, youngest + NEXT_GENERATION) - youngest;
    uint64_t generation = youngest;
    for (size_t count = 0; count < STG_MOST_GENERATIONS; count++) {
        if (!add_list(listing, generation + GENERATION_THREADS))
            return false;
        if (size && !add_list(listing, generation + size - at->generation_old_threads))
            return false;
        uint64_t next = stg_word(listing->memory, generation + NEXT_GENERATION);
        /* A lone generation does not show its size, so its threads are hidden during a GC. */
        if (next == generation)
            return size || listing->now.count;
        generation = next;
    }
    return false;
}

static bool is_in_nonmoving_heap(const struct stg_memory *memory, uint64_t address)
{
    struct stg_block block;
    return stg_read_block(memory, stg_descriptor_of(address), &block) &&
           (block.flags & STG_BLOCK_NONMOVING);
}

/* The non-moving collector takes threads off the lists while it marks, but leaves them in place. */
static void add_threads_being_marked(struct listing *listing)
{
    const struct stg_memory *memory = listing->memory;
    struct stg_threads listed = listing->now;
    for (size_t i = 0; i < listing->before->count; i++) {
        const struct stg_thread *thread = &listing->before->items[i];
        uint64_t address;
        listed.items = listing->now.items;
        if (!find_thread(&listed, thread->id) &&
            stg_object(memory, thread->address, &address).type == memory->layout.types.thread &&
            is_in_nonmoving_heap(memory, address))
            add_if_alive(listing, address);
    }
}

bool stg_list_threads(const struct stg_memory *memory, uint64_t youngest,
                      struct stg_threads *threads)
{
    struct listing listing = {.memory = memory, .before = threads};
    if (!add_generations(&listing, youngest)) {
        free(listing.now.items);
        return false;
    }
    sort_without_repeats(&listing.now);
    size_t count = listing.now.count;
    add_threads_being_marked(&listing);
    if (listing.now.count > count)
        sort_without_repeats(&listing.now);
    free(threads->items);
    *threads = listing.now;
    return true;
}
