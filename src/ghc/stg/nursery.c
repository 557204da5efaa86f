#include "ghc-perf/ghc/stg/nursery.h"

#include "ghc-perf/base/memory.h"
#include "ghc-perf/linux/arch.h"
#include "ghc/stg/thread.h"

enum {
    MOST_NURSERIES = 1 << 16,
    MOST_ADDED_GROUPS = 1 << 20,
    LEAST_LARGE_WORDS = STG_BLOCK_WORDS * 8 / 10, /* GHC's LARGE_OBJECT_THRESHOLD. */
};

struct stg_nursery stg_nursery_at(const struct stg_memory *memory, struct stg_nurseries nurseries,
                                  size_t index)
{
    struct stg_nursery nursery;
    uint64_t address = nurseries.address + index * sizeof nursery;
    if (!memory->read(memory->data, address, &nursery, sizeof nursery))
        return (struct stg_nursery){0};
    return nursery;
}

/* The runtime keeps the length of its array elsewhere, so each entry must show that it is one. */
static bool is_nursery(const struct stg_memory *memory, uint64_t youngest, uint64_t address)
{
    struct stg_nursery nursery = stg_nursery_at(memory, (struct stg_nurseries){address, 1}, 0);
    struct stg_block block;
    return nursery.block_count && nursery.block_count < UINT32_MAX &&
           stg_read_block(memory, nursery.first_block, &block) && block.generation == youngest;
}

struct stg_nurseries stg_all_nurseries(const struct stg_memory *memory, uint64_t youngest,
                                       uint64_t base)
{
    const uint64_t size = sizeof(struct stg_nursery);
    struct stg_nurseries all = {.address = stg_word(memory, base + memory->layout.at.nursery)};
    for (; all.count < MOST_NURSERIES && is_nursery(memory, youngest, all.address - size);
         all.count++)
        all.address -= size;
    while (all.count < MOST_NURSERIES &&
           is_nursery(memory, youngest, all.address + all.count * size))
        all.count++;
    return all;
}

/* A collection gives each capability the nursery of its own number. It takes later ones itself. */
struct stg_nurseries stg_empty_nurseries(const struct stg_memory *memory, uint64_t youngest,
                                         uint64_t base)
{
    uint64_t own = stg_word(memory, base + memory->layout.at.nursery);
    uint32_t number = (uint32_t)stg_word(memory, base + memory->layout.at.capability_number);
    struct stg_nurseries all = stg_all_nurseries(memory, youngest, base);
    bool has_own = own == all.address + number * sizeof(struct stg_nursery);
    return has_own ? all : (struct stg_nurseries){0};
}

uint64_t stg_first_block_of(const struct stg_memory *memory, uint64_t base)
{
    uint64_t own = stg_word(memory, base + memory->layout.at.nursery);
    return stg_word(memory, own + offsetof(struct stg_nursery, first_block));
}

/*
 * Before the count lie a pointer into the heap and a word of two flags. After it lies a pointer out
 * of the heap, which we come to if the count is still 0. A count that happens to be a readable
 * address looks the same, and is found at a later try.
 */
static unsigned find_allocation_count(const struct stg_memory *memory, uint64_t base)
{
    static const uint64_t flags = UINT64_C(0x100000001);
    for (unsigned shift = 0; shift <= 2 * STG_WORD; shift += STG_WORD) {
        unsigned offset = memory->layout.at.allocated_words + shift;
        uint64_t word = stg_word(memory, base + offset);
        struct stg_block block;
        if (!(word & ~flags) || stg_read_block(memory, stg_descriptor_of(word), &block))
            continue;
        uint64_t target;
        bool may_be_pointer = memory->read(memory->data, word, &target, sizeof target);
        return may_be_pointer ? 0 : offset;
    }
    return 0;
}

unsigned stg_find_allocation_count(const struct stg_memory *memory,
                                   const struct stg_capabilities *capabilities)
{
    unsigned offset = 0;
    for (size_t i = 0; i < capabilities->count && !offset; i++)
        if (capabilities->items[i])
            offset = find_allocation_count(memory, capabilities->items[i]);
    return offset;
}

static void add_capability(const struct stg_memory *memory, uint64_t base, size_t most,
                           struct stg_capabilities *capabilities)
{
    uint32_t number = (uint32_t)stg_word(memory, base + memory->layout.at.capability_number);
    if (!base || number >= most)
        return;
    while (capabilities->count <= number)
        ARRAY_PUSH(*capabilities, 0);
    if (!capabilities->items[number])
        capabilities->seen++;
    capabilities->items[number] = base;
}

/* The threaded runtime starts a thread on each capability, to manage its input and output. */
size_t stg_add_capabilities(const struct stg_memory *memory, uint64_t youngest, uint64_t base,
                            size_t most, size_t depth, struct stg_capabilities *capabilities)
{
    const struct stg_offsets *at = &memory->layout.at;
    size_t count = 0;
    add_capability(memory, base, most, capabilities);
    uint64_t generations[] = {youngest, stg_read_generations(memory, youngest).oldest};
    for (size_t i = 0; i < COUNT_OF(generations); i++) {
        uint64_t next = stg_word(memory, generations[i] + offsetof(struct stg_generation, threads));
        uint64_t thread;
        size_t end = count + depth;
        while (count < end && capabilities->seen < most &&
               stg_object(memory, next, &thread).type == memory->layout.types.thread) {
            add_capability(memory, stg_base_of(memory, thread), most, capabilities);
            next = stg_thread_field(memory, thread, at->thread_next);
            count++;
        }
    }
    return count;
}

uint64_t stg_block_after(const struct stg_memory *memory, uint64_t block, uint64_t *steps)
{
    for (; block && *steps; --*steps)
        block = stg_word(memory, block + offsetof(struct stg_block, link));
    return block;
}

uint64_t stg_block_before(const struct stg_memory *memory, uint64_t block)
{
    return block ? stg_word(memory, block + offsetof(struct stg_block, back)) : 0;
}

uint64_t stg_block_bytes(const struct stg_memory *memory, uint64_t block)
{
    struct stg_block read;
    if (!stg_read_block(memory, block, &read) ||
        read.free - read.start > (uint64_t)read.blocks * STG_BLOCK_SIZE)
        return 0;
    return read.free - read.start;
}

/* A pinned block that has just been closed is also the head of the list in the next field. */
static uint64_t closed_pinned_block(const struct stg_memory *memory, uint64_t base)
{
    for (uint64_t shift = 0; shift <= STG_WORD; shift += STG_WORD) {
        uint64_t field = base + memory->layout.at.pinned_block + shift;
        uint64_t pinned = stg_word(memory, field);
        if (pinned && pinned == stg_word(memory, field + STG_WORD))
            return pinned;
    }
    return 0;
}

/* Returns the bytes in the groups between EARLIER and BLOCK, or 0 if anything else lies there. */
static uint64_t bytes_added_between(const struct stg_memory *memory, uint64_t earlier,
                                    uint64_t block)
{
    uint64_t bytes = 0;
    for (size_t count = 0; count < MOST_ADDED_GROUPS; count++) {
        struct stg_block group;
        block = stg_block_before(memory, block);
        if (block == earlier)
            return bytes;
        if (!stg_read_block(memory, block, &group) || group.blocks < 2)
            break;
        bytes += stg_block_bytes(memory, block);
    }
    return 0;
}

struct stg_opening stg_opening_of(const struct stg_memory *memory, uint64_t base, uint64_t block,
                                  uint64_t earlier)
{
    const struct stg_offsets *at = &memory->layout.at;
    struct stg_opening opening = {0};
    if (base && stg_word(memory, base + at->haskell_block) == block) {
        opening.added_bytes = bytes_added_between(memory, earlier, block);
        uint64_t closed = opening.added_bytes ? earlier : stg_block_before(memory, block);
        opening.bytes = stg_block_bytes(memory, closed);
    } else if (base) {
        uint64_t pinned = closed_pinned_block(memory, base);
        uint64_t native_bytes = stg_block_bytes(memory, stg_word(memory, base + at->native_block));
        opening.bytes = pinned ? stg_block_bytes(memory, pinned) : native_bytes;
        opening.is_for_others = pinned && memory->layout.keeps_pinned_blocks_apart;
        opening.others_bytes = opening.is_for_others ? native_bytes : 0;
    }
    if (!opening.bytes)
        opening.bytes = STG_BLOCK_SIZE;
    return opening;
}

uint64_t stg_find_large_counting(struct span code, uint64_t address)
{
    uint64_t found = 0;
    for (size_t at = 0; at < code.length; at++) {
        size_t length = arch_haskell.adds_to_fields(
            span_skip(code, at), offsetof(struct stg_generation, large_blocks),
            offsetof(struct stg_generation, new_large_words));
        if (length && found)
            return 0;
        if (length)
            found = address + at + length;
    }
    return found;
}

/* The object's group is on the list by now, but does not yet say how much of it is used. */
uint64_t stg_new_large_bytes(const struct stg_memory *memory, uint64_t youngest,
                             const uint64_t *registers, size_t count)
{
    uint64_t newest = stg_word(memory, youngest + offsetof(struct stg_generation, large_objects));
    uint64_t all_new =
        stg_word(memory, youngest + offsetof(struct stg_generation, new_large_words));
    struct stg_block group;
    if (!all_new || !stg_read_block(memory, newest, &group))
        return 0;
    bool fills_megablocks = group.blocks >= STG_MEGABLOCK_BLOCKS - STG_FIRST_BLOCK;
    uint64_t most_spare = (uint64_t)STG_BLOCK_WORDS * (fills_megablocks ? STG_MEGABLOCK_BLOCKS : 1);
    uint64_t room = (uint64_t)group.blocks * STG_BLOCK_WORDS;
    uint64_t found = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t words = registers[i];
        bool fits = words >= LEAST_LARGE_WORDS && words <= all_new && room - words < most_spare;
        if (fits && (!found || words < found))
            found = words;
    }
    return found * STG_WORD;
}
