#include "ghc/stg/chunk.h"

enum {
    WORD = 8,
    UNDERFLOW_FRAME_SIZE = 2 * WORD,
    MOST_CHUNKS = 1 << 15,  /* With chunks of the usual size, this is a gigabyte of stack. */
    LARGE_OBJECT = 1 << 12, /* The collector never moves an object of this many bytes. */
};

bool stg_find_chunk(const struct stg_memory *memory, uint64_t pointer, struct chunk *chunk)
{
    const struct stg_layout *layout = &memory->layout;
    uint64_t object;
    if (stg_object(memory, pointer, &object).type != layout->types.stack)
        return false;
    uint64_t fields = object + layout->header;
    uint32_t size_in_words = (uint32_t)stg_word(memory, fields + layout->at.stack_size);
    chunk->start = fields + layout->at.stack_frames;
    chunk->end = chunk->start + (uint64_t)WORD * size_in_words;
    chunk->pointer = stg_word(memory, fields + layout->at.stack_pointer);
    return chunk->end > chunk->start;
}

/* Returns the chunk beneath CHUNK, or 0 if it is the bottom one. */
static uint64_t chunk_beneath(const struct stg_memory *memory, struct chunk chunk)
{
    uint64_t frame = chunk.end - UNDERFLOW_FRAME_SIZE;
    if (stg_info_at(memory, stg_word(memory, frame)).type != memory->layout.types.underflow)
        return 0;
    return stg_word(memory, frame + WORD);
}

/* A chunk that has been given up is left empty. */
static bool is_bottom_in_use(const struct stg_memory *memory, uint64_t pointer, struct chunk *chunk)
{
    return stg_find_chunk(memory, pointer, chunk) && chunk->pointer < chunk->end &&
           !chunk_beneath(memory, *chunk);
}

bool stg_find_bottom_chunk(const struct stg_memory *memory, uint32_t thread_id, struct chunk *chunk)
{
    uint64_t pointer = chunk_beneath(memory, *chunk);
    if (!pointer)
        return true;
    struct stg_bottom *known = &memory->cache->bottoms[thread_id % STG_CACHED_BOTTOMS];
    if (thread_id && known->thread_id == thread_id && is_bottom_in_use(memory, known->chunk, chunk))
        return true;
    for (size_t count = 0; count < MOST_CHUNKS && stg_find_chunk(memory, pointer, chunk); count++) {
        uint64_t next = chunk_beneath(memory, *chunk);
        if (next) {
            pointer = next;
            continue;
        }
        if (chunk->end - chunk->start >= LARGE_OBJECT)
            *known = (struct stg_bottom){thread_id, pointer};
        return true;
    }
    return false;
}
