#include "ghc-perf/ghc/stg/storage.h"

#include "ghc/stg/thread.h"

enum {
    MOST_SEARCHED_MEGABLOCKS = 4,
    MOST_THREADS = 1 << 25, /* A list that is longer has been damaged. */
    LARGEST_GENERATION = 1 << 12,
    /* The threaded runtime pads a generation with 128 bytes, which takes it past this size. */
    LARGEST_PLAIN_GENERATION = 300,
};

uint64_t stg_descriptor_of(uint64_t address)
{
    uint64_t within = address % STG_MEGABLOCK_SIZE;
    return address - within + within / STG_BLOCK_SIZE * sizeof(struct stg_block);
}

bool stg_read_block(const struct stg_memory *memory, uint64_t descriptor, struct stg_block *block)
{
    return descriptor && memory->read(memory->data, descriptor, block, sizeof *block) &&
           stg_descriptor_of(block->start) == descriptor;
}

static bool read_generation(const struct stg_memory *memory, uint64_t address,
                            struct stg_generation *generation)
{
    return address && memory->read(memory->data, address, generation, sizeof *generation) &&
           generation->next - address < LARGEST_GENERATION;
}

/* The nursery belongs to the youngest generation, and is among the first blocks taken. */
uint64_t stg_find_generations(const struct stg_memory *memory, uint64_t start, uint64_t end)
{
    uint64_t limit = start + (uint64_t)MOST_SEARCHED_MEGABLOCKS * STG_MEGABLOCK_SIZE;
    if (start % STG_MEGABLOCK_SIZE)
        return 0;
    for (uint64_t megablock = start; megablock < end && megablock < limit;
         megablock += STG_MEGABLOCK_SIZE) {
        for (uint64_t index = STG_FIRST_BLOCK; index < STG_MEGABLOCK_BLOCKS; index++) {
            struct stg_block block;
            struct stg_generation generation;
            uint64_t descriptor = stg_descriptor_of(megablock + index * STG_BLOCK_SIZE);
            if (!stg_read_block(memory, descriptor, &block))
                break;
            if (read_generation(memory, block.generation, &generation) && generation.number == 0)
                return block.generation;
        }
    }
    return 0;
}

struct stg_generations stg_read_generations(const struct stg_memory *memory, uint64_t youngest)
{
    struct stg_generations all = {.oldest = youngest};
    struct stg_generation one;
    while (all.count < STG_MOST_GENERATIONS && read_generation(memory, all.oldest, &one)) {
        all.count++;
        all.collections += one.collections;
        all.bytes += (one.words + one.large_words) * STG_WORD + one.compact_blocks * STG_BLOCK_SIZE;
        if (one.next == all.oldest)
            return all;
        all.is_threaded = one.next - all.oldest > LARGEST_PLAIN_GENERATION;
        all.oldest = one.next;
    }
    return (struct stg_generations){0};
}

uint64_t stg_stack_bytes(const struct stg_memory *memory, uint64_t youngest)
{
    const struct stg_offsets *at = &memory->layout.at;
    /* The last field of a thread has the words of all its chunks, in 32 bits. */
    unsigned stack_words = at->thread_size - STG_WORD;
    size_t generations = stg_read_generations(memory, youngest).count;
    size_t threads = 0;
    uint64_t words = 0;
    struct stg_generation generation = {.next = youngest};
    for (size_t i = 0; i < generations && read_generation(memory, generation.next, &generation);
         i++) {
        uint64_t next = generation.threads;
        uint64_t thread;
        while (threads < MOST_THREADS &&
               stg_object(memory, next, &thread).type == memory->layout.types.thread) {
            words += (uint32_t)stg_thread_field(memory, thread, stack_words);
            next = stg_thread_field(memory, thread, at->thread_next);
            threads++;
        }
    }
    return words * STG_WORD;
}

uint64_t stg_any_thread(const struct stg_memory *memory, uint64_t youngest)
{
    uint64_t address = youngest;
    struct stg_generation generation;
    for (size_t i = 0; i < STG_MOST_GENERATIONS; i++) {
        uint64_t thread;
        if (!read_generation(memory, address, &generation))
            break;
        if (stg_object(memory, generation.threads, &thread).type == memory->layout.types.thread)
            return thread;
        address = generation.next;
    }
    return 0;
}

uint64_t stg_any_capability(const struct stg_memory *memory, uint64_t youngest)
{
    uint64_t thread = stg_any_thread(memory, youngest);
    return thread ? stg_base_of(memory, thread) : 0;
}
