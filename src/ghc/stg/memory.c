#include "ghc-perf/ghc/stg/memory.h"

enum { TAG_MASK = 7, FORWARDED = 1, SMALL_BITMAP_SIZE_MASK = 0x3f, LARGEST_FRAME = 1 << 20 };

/* The end of every info table, whatever the way; the code comes next. */
struct table {
    uint64_t layout;
    uint32_t type, unused;
};

uint64_t stg_word(const struct stg_memory *memory, uint64_t address)
{
    uint64_t word;
    return memory->read(memory->data, address, &word, sizeof word) ? word : 0;
}

static uint32_t frame_words(const struct stg_memory *memory, uint64_t address, struct table table)
{
    const struct stg_types *types = &memory->layout.types;
    uint32_t type = table.type;
    if (type == types->ret_big) {
        uint64_t size = stg_word(memory, address + (uint64_t)(int32_t)table.layout);
        return size && size < LARGEST_FRAME ? 1 + (uint32_t)size : 0;
    }
    bool small = type == types->ret_small || type == types->update || type == types->catch ||
                 type == types->underflow || type == types->stop || type == types->atomically ||
                 type == types->catch_retry || type == types->catch_stm ||
                 (type && type == types->annotation);
    return small ? 1 + (uint32_t)(table.layout & SMALL_BITMAP_SIZE_MASK) : 0;
}

struct stg_info stg_info_at(const struct stg_memory *memory, uint64_t address)
{
    struct stg_info *cached = &memory->cache[(address >> 3 ^ address >> 14) % STG_CACHE_SIZE];
    if (cached->address == address)
        return *cached;
    struct table table;
    if (address % 8 || !memory->is_code(memory->data, address) ||
        !memory->read(memory->data, address - sizeof table, &table, sizeof table))
        return (struct stg_info){address};
    *cached = (struct stg_info){address, table.type, frame_words(memory, address, table)};
    return *cached;
}

struct stg_info stg_object(const struct stg_memory *memory, uint64_t pointer, uint64_t *object)
{
    *object = pointer & ~(uint64_t)TAG_MASK;
    uint64_t header = stg_word(memory, *object);
    if (header & FORWARDED) {
        *object = header & ~(uint64_t)TAG_MASK;
        header = stg_word(memory, *object);
    }
    return stg_info_at(memory, header);
}
