#include "sampling/stack_sample.h"

#include "ghc-perf/base/cursor.h"

void stack_sample_complete(struct stack_sample *sample, struct processes *processes,
                           const struct process *process, bool in_kernel)
{
    sample->in_kernel = in_kernel;
    sample->of_haskell = process_is_haskell(processes, process);
    /* The executable is mapped first. */
    sample->program = process->mappings.count ? process->mappings.items[0].object : NOT_INTERNED;
    sample->haskell.link = LINK_NOT_SOUGHT;
    sample->haskell.end = STG_FAILED;
    sample->haskell.count = 0;
    sample->haskell.cut = 0;
    sample->haskell.builder = 0;
    sample->haskell.thread_id = 0;
    sample->thread = NOT_INTERNED;
    sample->wait = ACTIVITY_MUTATOR;
}

static void pack_number(struct strbuf *packed, uint32_t number)
{
    strbuf_add(packed, (struct span){(const char *)&number, sizeof number});
}

static void pack_frames(struct strbuf *packed, const struct location *frames, size_t count)
{
    pack_number(packed, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        pack_number(packed, frames[i].object);
        pack_number(packed, frames[i].readable);
        strbuf_add(packed, (struct span){(const char *)&frames[i].address, sizeof(uint64_t)});
    }
}

void stack_sample_pack(struct strbuf *packed, const struct stack_sample *sample)
{
    pack_number(packed, sample->in_kernel);
    pack_number(packed, sample->of_haskell);
    pack_number(packed, sample->program);
    pack_number(packed, sample->thread);
    pack_number(packed, sample->wait);
    pack_number(packed, sample->native.end);
    pack_frames(packed, sample->native.frames, sample->native.count);
    pack_number(packed, sample->haskell.link);
    pack_number(packed, sample->haskell.end);
    pack_number(packed, (uint32_t)sample->haskell.cut);
    pack_number(packed, (uint32_t)sample->haskell.builder);
    pack_frames(packed, sample->haskell.frames, sample->haskell.count);
}

/* Returns the number of frames. */
static size_t unpack_frames(struct cursor *cursor, struct location *frames)
{
    size_t count = cursor_u32(cursor);
    for (size_t i = 0; i < count; i++) {
        frames[i].object = cursor_u32(cursor);
        frames[i].readable = cursor_u32(cursor);
        frames[i].address = cursor_u64(cursor);
    }
    return count;
}

void stack_sample_unpack(struct span packed, struct stack_sample *sample)
{
    struct cursor cursor = {packed};
    sample->in_kernel = cursor_u32(&cursor);
    sample->of_haskell = cursor_u32(&cursor);
    sample->program = cursor_u32(&cursor);
    sample->thread = cursor_u32(&cursor);
    sample->wait = cursor_u32(&cursor);
    sample->native.end = cursor_u32(&cursor);
    sample->native.count = unpack_frames(&cursor, sample->native.frames);
    sample->haskell.link = cursor_u32(&cursor);
    sample->haskell.end = cursor_u32(&cursor);
    sample->haskell.cut = cursor_u32(&cursor);
    sample->haskell.builder = cursor_u32(&cursor);
    sample->haskell.count = unpack_frames(&cursor, sample->haskell.frames);
}
