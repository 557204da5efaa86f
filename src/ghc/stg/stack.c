#include "ghc-perf/ghc/stg/stack.h"

#include "ghc-perf/base/repeats.h"
#include "ghc/stg/thread.h"

enum {
    WORD = 8,
    /* Arguments and spills may lie above the first frame. */
    MOST_SKIPPED_WORDS = 32,
    /* No more is read of one chunk, and no new chunk is begun after as much as this in all. It is
     * a little more than a chunk of the default size, so at least that depth is always walked. */
    MOST_WORDS = 4200,
    MOST_STEPS = 1024, /* a run of equal frames is one step */
    MOST_TRIES = 4,
};

struct chunk {
    uint64_t start, end; /* of the room for frames */
    uint64_t pointer;    /* as last saved */
};

struct walk {
    const struct stg_memory *memory;
    struct stg_stack *stack;
    bool plumbing, full;
    uint64_t words[MOST_WORDS];
    size_t count;  /* of words read from this chunk */
    size_t length; /* of words to its end */
    uint64_t next; /* the chunk beneath */
    size_t steps;
};

static bool read_chunk(const struct stg_memory *memory, uint64_t object, struct chunk *chunk)
{
    const struct stg_layout *layout = &memory->layout;
    uint64_t fields = object + layout->header;
    chunk->start = fields + layout->at.stack_frames;
    chunk->end =
        chunk->start + (uint64_t)WORD * (uint32_t)stg_word(memory, fields + layout->at.stack_size);
    chunk->pointer = stg_word(memory, fields + layout->at.stack_pointer);
    return chunk->end > chunk->start;
}

static bool find_chunk(const struct stg_memory *memory, uint64_t pointer, struct chunk *chunk)
{
    uint64_t object;
    return stg_object(memory, pointer, &object).type == memory->layout.types.stack &&
           read_chunk(memory, object, chunk);
}

static bool load(struct walk *walk, struct chunk chunk)
{
    if (chunk.pointer % WORD || chunk.pointer < chunk.start || chunk.pointer >= chunk.end)
        return false;
    walk->length = (chunk.end - chunk.pointer) / WORD;
    walk->count = walk->length < MOST_WORDS ? walk->length : MOST_WORDS;
    return walk->memory->read(walk->memory->data, chunk.pointer, walk->words, walk->count * WORD);
}

/* 0 if it is no frame. */
static uint64_t size_of_frame(const struct walk *walk, struct stg_info info, size_t at)
{
    const struct stg_layout *layout = &walk->memory->layout;
    if (info.words || at + 2 >= walk->count)
        return info.words;
    if (info.type == layout->types.ret_fun)
        return 3 + (uint64_t)(uint32_t)walk->words[at + 1];
    uint64_t code;
    if (info.type != layout->types.ret_bco ||
        !stg_object(walk->memory, walk->words[at + 1], &code).type)
        return 0;
    return 2 + (uint64_t)(uint32_t)stg_word(walk->memory,
                                            code + layout->header + layout->at.bco_bitmap);
}

static void add_code(struct walk *walk, uint64_t address)
{
    struct stg_stack *stack = walk->stack;
    walk->full = walk->full || stack->count == MOST_STG_FRAMES;
    if (!walk->full)
        stack->count = push_collapsing(stack->frames, stack->count, address);
}

static void add_frame(struct walk *walk, struct stg_info info, size_t at)
{
    const struct stg_types *types = &walk->memory->layout.types;
    if (info.type == types->ret_fun) {
        /* A function whose heap or stack check failed, which has no frame of its own yet. */
        uint64_t object;
        struct stg_info function = stg_object(walk->memory, walk->words[at + 2], &object);
        if (function.type >= types->function_first && function.type <= types->function_last)
            add_code(walk, function.address);
    } else if (walk->plumbing || info.type == types->ret_small || info.type == types->ret_big) {
        add_code(walk, info.address);
    }
}

/* Follows the chain from the word AT. Sets walk->next if another chunk follows. */
static enum stg_end follow(struct walk *walk, size_t at)
{
    const struct stg_types *types = &walk->memory->layout.types;
    walk->next = 0;
    for (size_t frames = 0;; frames++) {
        /* So long a run of valid frames is proof enough, without the chunk's end. */
        if (++walk->steps > MOST_STEPS)
            return STG_CAPPED;
        if (walk->count < walk->length && at + 2 >= walk->count)
            return frames > MOST_SKIPPED_WORDS ? STG_CAPPED : STG_FAILED;
        if (at >= walk->count)
            return STG_FAILED;
        struct stg_info info = stg_info_at(walk->memory, walk->words[at]);
        uint64_t size = size_of_frame(walk, info, at);
        if (!size || size > walk->length - at)
            return STG_FAILED;
        add_frame(walk, info, at);
        if (info.type == types->underflow && at + 1 < walk->count)
            walk->next = walk->words[at + 1];
        at += size;
        if (info.type == types->underflow || info.type == types->stop)
            return at != walk->length         ? STG_FAILED
                   : info.type == types->stop ? STG_WHOLE
                                              : STG_CAPPED;
        for (; info.words && at + size < walk->count && walk->words[at] == info.address; frames++)
            at += size;
    }
}

static enum stg_end walk_chunks(struct walk *walk, struct chunk chunk, size_t most_skipped)
{
    enum stg_end end = STG_FAILED;
    if (!load(walk, chunk))
        return end;
    for (size_t skipped = 0; end == STG_FAILED && skipped <= most_skipped; skipped++) {
        walk->stack->count = walk->steps = 0;
        walk->full = false;
        end = follow(walk, skipped);
    }
    for (size_t read = walk->count;
         end == STG_CAPPED && walk->next && !walk->full && read < MOST_WORDS; read += walk->count)
        end = find_chunk(walk->memory, walk->next, &chunk) && load(walk, chunk) ? follow(walk, 0)
                                                                                : STG_FAILED;
    return walk->full && end == STG_WHOLE ? STG_CAPPED : end;
}

static void walk_from(const struct stg_memory *memory, struct chunk chunk, size_t most_skipped,
                      bool plumbing, struct stg_stack *stack)
{
    struct walk walk; /* not zeroed, as it is large */
    walk.memory = memory;
    walk.stack = stack;
    walk.plumbing = plumbing;
    stack->end = walk_chunks(&walk, chunk, most_skipped);
    if (stack->end == STG_FAILED)
        stack->count = 0;
}

static uint64_t chunk_of(const struct stg_layout *layout, struct stg_registers registers)
{
    return registers.limit - layout->at.stack_reserve - layout->at.stack_frames - layout->header;
}

static void walk_saved(const struct stg_memory *memory, uint64_t pointer, bool plumbing,
                       struct stg_stack *stack)
{
    struct chunk chunk;
    stack->end = STG_FAILED;
    stack->count = 0;
    if (find_chunk(memory, pointer, &chunk))
        walk_from(memory, chunk, 0, plumbing, stack);
}

static void walk_live(const struct stg_memory *memory, struct stg_registers registers,
                      bool plumbing, struct stg_stack *stack)
{
    uint64_t object = chunk_of(&memory->layout, registers);
    struct chunk chunk;
    if (object % WORD || !find_chunk(memory, object, &chunk))
        return;
    chunk.pointer = registers.pointer;
    walk_from(memory, chunk, MOST_SKIPPED_WORDS, plumbing, stack);
}

/*
 * During a safe foreign call the collector may move the stack, and put another where the registers
 * point. It may do so as we read, too. False if OS_THREAD makes no such call.
 */
static bool walk_caller(const struct stg_memory *memory, uint64_t base, uint64_t os_thread,
                        bool plumbing, struct stg_stack *stack)
{
    uint64_t found = stg_calling_stack(memory, base, os_thread);
    for (int tries = 0; found && tries < MOST_TRIES; tries++) {
        uint64_t walked = found;
        walk_saved(memory, walked, plumbing, stack);
        found = stg_calling_stack(memory, base, os_thread);
        if (found == walked && stack->end != STG_FAILED)
            break;
        stack->end = STG_FAILED;
        stack->count = 0;
    }
    return found != 0;
}

void stg_walk(const struct stg_memory *memory, struct stg_registers registers, uint64_t os_thread,
              bool plumbing, struct stg_stack *stack)
{
    bool holds = stg_holds_capability(memory, registers.base, os_thread);
    uint64_t running = holds ? stg_running_stack(memory, registers.base) : 0;
    stack->end = STG_FAILED;
    stack->count = 0;
    if (!running && walk_caller(memory, registers.base, os_thread, plumbing, stack))
        return;
    if (holds && (!running || running == chunk_of(&memory->layout, registers)))
        walk_live(memory, registers, plumbing, stack);
}

void stg_walk_trigger(const struct stg_memory *memory, const uint64_t *bases, size_t count,
                      bool plumbing, struct stg_stack *stack)
{
    walk_saved(memory, stg_starved_stack(memory, bases, count), plumbing, stack);
}
