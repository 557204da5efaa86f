#include "heap/snapshot.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "ghc-perf/base/sorted.h"

enum {
    HUGE_PAGE = 1 << 21,
    /* Alignment may push the header of a large pinned array into its second block. */
    PINNED_HEAD_WORDS = 2 * STG_BLOCK_WORDS,
    GROUPS_PER_TURN = 256,
    LEAST_SHARED_WORDS = 1 << 19, /* A second thread helps to copy a heap of this size. */
};

void heap_snapshot_deinit(struct heap_snapshot *snapshot)
{
    if (snapshot->words)
        munmap(snapshot->words, snapshot->mapped_bytes);
    free(snapshot->groups.items);
    free(snapshot->group_numbers);
    free(snapshot->static_ranges.items);
    free(snapshot->static_words.items);
    free(snapshot->stable_pointers.items);
    *snapshot = (struct heap_snapshot){0};
}

/* Most of the time of a copy goes to page faults, so it is made into huge pages that we keep. */
static bool make_room(struct heap_snapshot *snapshot, uint64_t bytes)
{
    if (snapshot->words && bytes <= snapshot->mapped_bytes)
        return true;
    size_t size = (bytes / HUGE_PAGE + 1) * HUGE_PAGE;
    void *room;
    if (snapshot->words)
        room = mremap(snapshot->words, snapshot->mapped_bytes, size, MREMAP_MAYMOVE);
    else
        room = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return false;
    madvise(room, size, MADV_HUGEPAGE);
    snapshot->words = room;
    snapshot->mapped_bytes = size;
    return true;
}

/* A block that was freed keeps its flags, so a compact one must also start with its own address. */
static bool holds_live_objects(const struct stg_memory *memory, const struct stg_block *block)
{
    if (block->free - block->start > (uint64_t)block->blocks * STG_BLOCK_SIZE)
        return false;
    if (block->flags & STG_BLOCK_COMPACT)
        return stg_word(memory, block->start) == block->start;
    return block->flags & STG_BLOCK_EVACUATED;
}

static struct group group_of(const struct stg_block *block)
{
    struct group group = {.address = block->start,
                          .words = (block->free - block->start) / STG_WORD};
    uint64_t copied = (uint64_t)block->blocks * STG_BLOCK_WORDS;
    if (block->flags & STG_BLOCK_COMPACT) {
        group = (struct group){.address = block->start, .words = copied, .kind = GROUP_COMPACT};
        copied = 0;
    } else if ((block->flags & STG_BLOCK_PINNED) && block->blocks > 1) {
        group.kind = GROUP_LARGE_PINNED;
        copied = PINNED_HEAD_WORDS;
    } else if (block->flags & STG_BLOCK_PINNED) {
        group.kind = GROUP_PINNED;
    } else if (block->flags & STG_BLOCK_LARGE) {
        group.kind = GROUP_LARGE;
        copied = (group.words + STG_BLOCK_WORDS - 1) / STG_BLOCK_WORDS * STG_BLOCK_WORDS;
    }
    group.copied_words = copied < UINT32_MAX ? (uint32_t)copied : UINT32_MAX;
    return group;
}

static void add_group(struct heap_snapshot *snapshot, const struct stg_block *block)
{
    struct group group = group_of(block);
    group.place = (uint32_t)snapshot->word_count;
    snapshot->word_count += group.copied_words;
    ARRAY_PUSH(snapshot->groups, group);
    uint32_t *numbers = &snapshot->group_numbers[(block->start - snapshot->start) / STG_BLOCK_SIZE];
    for (size_t i = 0; i < block->blocks; i++)
        numbers[i] = (uint32_t)snapshot->groups.count;
}

/*
 * Lists the live groups of a megablock. Returns the address of the next megablock that has
 * descriptors, or 0 if the collector leaves dead objects in place. A megablock that the runtime has
 * given back may hold anything, so each descriptor must name its own block.
 */
static uint64_t list_groups(struct heap_snapshot *snapshot, const struct stg_memory *memory,
                            uint64_t megablock)
{
    struct stg_block blocks[STG_MEGABLOCK_BLOCKS];
    uint64_t next = megablock + STG_MEGABLOCK_SIZE;
    if (!memory->read(memory->data, megablock, blocks, sizeof blocks))
        return next;
    for (uint64_t index = STG_FIRST_BLOCK; index < STG_MEGABLOCK_BLOCKS;) {
        const struct stg_block *block = &blocks[index];
        uint64_t end = block->start + (uint64_t)block->blocks * STG_BLOCK_SIZE;
        if (block->start != megablock + index * STG_BLOCK_SIZE || !block->blocks ||
            end > snapshot->end)
            break;
        index += block->blocks;
        if (block->free != UINT64_MAX && (block->flags & (STG_BLOCK_NONMOVING | STG_BLOCK_SWEPT)))
            return 0;
        if (!holds_live_objects(memory, block))
            continue;
        add_group(snapshot, block);
        while (next < end)
            next += STG_MEGABLOCK_SIZE;
    }
    return next;
}

/* A compact region lives as a whole, so its first group takes over the others. */
static void join_compact_regions(struct heap_snapshot *snapshot, const struct stg_memory *memory)
{
    enum { OWNER = STG_WORD };
    for (size_t i = 0; i < snapshot->groups.count; i++) {
        struct group *group = &snapshot->groups.items[i];
        if (group->kind != GROUP_COMPACT)
            continue;
        const struct group *owner =
            heap_snapshot_group(snapshot, stg_word(memory, group->address + OWNER));
        if (!owner || owner == group || owner->kind != GROUP_COMPACT)
            continue;
        uint32_t first = (uint32_t)(owner - snapshot->groups.items);
        size_t block_count = (snapshot->end - snapshot->start) / STG_BLOCK_SIZE;
        size_t block = (group->address - snapshot->start) / STG_BLOCK_SIZE;
        for (; block < block_count && snapshot->group_numbers[block] == i + 1; block++)
            snapshot->group_numbers[block] = first + 1;
        snapshot->groups.items[first].words += group->words;
        group->words = 0;
    }
}

/* The threads that copy the heap take its groups in turns. */
struct copying {
    const struct heap_snapshot *snapshot;
    const struct stg_memory *memory;
    atomic_size_t next_group;
    atomic_bool failed;
};

/* Groups that lie side by side are read at once. */
static void copy_groups(struct copying *copying, size_t first, size_t end)
{
    const struct group *groups = copying->snapshot->groups.items;
    while (first < end) {
        uint64_t address = groups[first].address;
        uint64_t *copy = copying->snapshot->words + groups[first].place;
        uint64_t bytes = 0;
        for (; first < end && groups[first].address == address + bytes; first++)
            bytes += (uint64_t)groups[first].copied_words * STG_WORD;
        if (bytes && !copying->memory->read(copying->memory->data, address, copy, bytes))
            copying->failed = true;
    }
}

static void *copy_in_turns(void *data)
{
    struct copying *copying = data;
    size_t count = copying->snapshot->groups.count;
    for (;;) {
        size_t first = atomic_fetch_add(&copying->next_group, GROUPS_PER_TURN);
        if (first >= count)
            return NULL;
        copy_groups(copying, first,
                    count - first < GROUPS_PER_TURN ? count : first + GROUPS_PER_TURN);
    }
}

static bool copy_all(const struct heap_snapshot *snapshot, const struct stg_memory *memory)
{
    struct copying copying = {.snapshot = snapshot, .memory = memory};
    pthread_t helper;
    bool is_helped = snapshot->word_count >= LEAST_SHARED_WORDS &&
                     pthread_create(&helper, NULL, copy_in_turns, &copying) == 0;
    copy_in_turns(&copying);
    if (is_helped)
        pthread_join(helper, NULL);
    return !copying.failed;
}

const char *heap_snapshot_take(struct heap_snapshot *snapshot, const struct stg_memory *memory,
                               uint64_t start, uint64_t end)
{
    snapshot->start = start;
    snapshot->end = end;
    snapshot->groups.count = 0;
    snapshot->word_count = 0;
    free(snapshot->group_numbers);
    snapshot->group_numbers = xcalloc((end - start) / STG_BLOCK_SIZE, sizeof(uint32_t));
    for (uint64_t megablock = start; megablock < end;) {
        megablock = list_groups(snapshot, memory, megablock);
        if (!megablock)
            return "the program uses the non-moving collector, or +RTS -w";
    }
    join_compact_regions(snapshot, memory);
    if (snapshot->word_count >= UINT32_MAX)
        return "the heap is larger than 32 GiB";
    if (!make_room(snapshot, snapshot->word_count * STG_WORD))
        return "there is no memory for a copy of the heap";
    return copy_all(snapshot, memory) ? NULL : "the heap could not be read";
}

const uint64_t *heap_snapshot_static(const struct heap_snapshot *snapshot, uint64_t address,
                                     uint64_t *room)
{
    const struct static_range *ranges = snapshot->static_ranges.items;
    size_t count = count_up_to(ranges, snapshot->static_ranges.count, sizeof *ranges, address);
    if (!count)
        return NULL;
    const struct static_range *range = &ranges[count - 1];
    uint64_t within = (address - range->address) / STG_WORD;
    if (within >= range->words)
        return NULL;
    *room = range->words - within;
    return &snapshot->static_words.items[range->index + within];
}
