#include "ghc-perf/ghc/stg/memory.h"

enum {
    TAG_MASK = 7,       /* The low bits of a pointer, which are no part of the address. */
    FORWARDED = 1,      /* This bit in a header says that the rest is the object's new address. */
    CODE_ALIGNMENT = 8, /* Code that follows an info table is aligned to this. */
    SMALL_BITMAP_SIZE_MASK = 0x3f,
    LARGEST_FRAME = 1 << 20, /* A larger size, in words, is taken for garbage. */
};

/* The last fields of every info table, whatever the way. The code comes next. */
struct table {
    uint64_t layout;
    uint32_t type, unused;
};

uint64_t stg_word(const struct stg_memory *memory, uint64_t address)
{
    uint64_t word;
    return memory->read(memory->data, address, &word, sizeof word) ? word : 0;
}

/* Whether a frame of this type has a bitmap, and so its size, in the table's own layout word. */
static bool has_small_bitmap(const struct stg_types *types, uint32_t type)
{
    return type == types->ret_small || type == types->update || type == types->catch ||
           type == types->underflow || type == types->stop || type == types->atomically ||
           type == types->catch_retry || type == types->catch_stm ||
           (types->annotation && type == types->annotation);
}

/* Returns the size of a frame with its first word, or 0 if TABLE does not give one. */
static uint32_t frame_words(const struct stg_memory *memory, uint64_t address, struct table table)
{
    const struct stg_types *types = &memory->layout.types;
    if (table.type == types->ret_big) {
        /* The layout word holds the offset from the code to a bitmap, which starts with its size.
         */
        uint64_t size = stg_word(memory, address + (uint64_t)(int32_t)table.layout);
        if (!size || size >= LARGEST_FRAME)
            return 0;
        return 1 + (uint32_t)size;
    }
    if (has_small_bitmap(types, table.type))
        return 1 + (uint32_t)(table.layout & SMALL_BITMAP_SIZE_MASK);
    return 0;
}

struct stg_info stg_info_at(const struct stg_memory *memory, uint64_t address)
{
    uint64_t position = address / CODE_ALIGNMENT;
    uint64_t hash = position ^ (position / STG_CACHED_INFOS);
    struct stg_info *cached = &memory->cache->infos[hash % STG_CACHED_INFOS];
    if (cached->address == address)
        return *cached;
    struct table table;
    if (address % CODE_ALIGNMENT || !memory->is_code(memory->data, address) ||
        !memory->read(memory->data, address - sizeof table, &table, sizeof table))
        return (struct stg_info){.address = address};
    *cached = (struct stg_info){
        .address = address, .type = table.type, .words = frame_words(memory, address, table)};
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
