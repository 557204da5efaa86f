#include "ghc-perf/ghc/stg/stack.h"

#include "ghc-perf/base/repeats.h"
#include "ghc/stg/chunk.h"
#include "ghc/stg/thread.h"

enum {
    WORD = 8,
    /* In running code, arguments and spilled registers may lie above the first frame. */
    MOST_SKIPPED_WORDS = 32,
    /*
     * No more words than this are read from one chunk, and no new chunk is begun once this many
     * have been read in all. It is a little more than a chunk of the default size, so at least
     * that depth is always walked.
     */
    MOST_WORDS = 4200,
    MOST_STEPS = 1024,             /* A step is one frame, or a run of equal frames. */
    ROOT_WORDS = MOST_ROOT_FRAMES, /* The root of a deep stack is sought within this many words. */
    /* The frames at this length of a chain of thunks, and at twice that, are asked who built it. */
    LONG_CHAIN = 16,
    MOST_TRIES = 4, /* How often a walk is tried while the collector keeps moving the stack. */
};

/* The places of words in the frames that have no fixed size, and in an underflow frame. */
enum {
    /* A RET_FUN frame holds the size of a function's arguments, the function, and the arguments. */
    FUN_SIZE = 1,
    FUN_FUNCTION = 2,
    FUN_PAYLOAD = 3,
    /* A RET_BCO frame holds a bytecode object, whose bitmap gives the size of the rest. */
    BCO_OBJECT = 1,
    BCO_PAYLOAD = 2,
    UNDERFLOW_NEXT_CHUNK = 1,
};

/* A run in which update frames alternate with the frames of one piece of code. */
struct thunk_chain {
    uint64_t code;
    size_t length;
    bool after_update;
    uint64_t builder; /* What its frame at LONG_CHAIN held. */
};

struct walk {
    struct thunk_chain chain;
    const struct stg_memory *memory;
    struct stg_stack *stack;
    bool all_frames;
    bool full; /* A frame was left out, because STACK had no room for it. */
    size_t steps;
    size_t first, most; /* The frames that are found go between these two places in STACK. */
    uint64_t reached;   /* The address of the first frame that has not been looked at with room. */

    /* These describe the chunk that is being walked. */
    struct chunk chunk;
    uint64_t words[MOST_WORDS]; /* A copy of it, from its stack pointer on. */
    size_t copied;              /* The number of words in that copy. */
    size_t length;              /* The number of words from its stack pointer to its end. */
    uint64_t next_chunk;        /* The chunk beneath it, once that is known, and otherwise 0. */
};

static void set_failed(struct stg_stack *stack)
{
    stack->end = STG_FAILED;
    stack->count = 0;
    stack->builder = 0;
}

static bool copy_chunk(struct walk *walk, struct chunk chunk)
{
    if (chunk.pointer % WORD || chunk.pointer < chunk.start || chunk.pointer >= chunk.end)
        return false;
    walk->chunk = chunk;
    walk->length = (chunk.end - chunk.pointer) / WORD;
    walk->copied = walk->length < MOST_WORDS ? walk->length : MOST_WORDS;
    return walk->memory->read(walk->memory->data, chunk.pointer, walk->words, walk->copied * WORD);
}

/* Whether the copy holds all the words that may be read of a frame at the word AT. */
static bool frame_head_is_copied(const struct walk *walk, size_t at)
{
    return at + FUN_FUNCTION < walk->copied;
}

/* Returns the size in words of the frame at the word AT, or 0 if no frame is there. */
static uint64_t size_of_frame(const struct walk *walk, struct stg_info info, size_t at)
{
    const struct stg_layout *layout = &walk->memory->layout;
    if (info.words)
        return info.words;
    if (!frame_head_is_copied(walk, at))
        return 0;
    if (info.type == layout->types.ret_fun) {
        uint32_t arguments = (uint32_t)walk->words[at + FUN_SIZE];
        return FUN_PAYLOAD + (uint64_t)arguments;
    }
    if (info.type != layout->types.ret_bco)
        return 0;
    uint64_t bytecode;
    if (!stg_object(walk->memory, walk->words[at + BCO_OBJECT], &bytecode).type)
        return 0;
    uint64_t bitmap = bytecode + layout->header + layout->at.bco_bitmap;
    uint32_t payload = (uint32_t)stg_word(walk->memory, bitmap);
    return BCO_PAYLOAD + (uint64_t)payload;
}

static void add_code(struct walk *walk, uint64_t address)
{
    struct stg_stack *stack = walk->stack;
    if (stack->count == walk->most)
        walk->full = true;
    if (!walk->full)
        stack->count = walk->first + push_collapsing(stack->frames + walk->first,
                                                     stack->count - walk->first, address);
}

/* Returns the code of the first function or thunk that the frame at the word AT holds, or 0. */
static uint64_t closure_held(const struct walk *walk, struct stg_info frame, size_t at)
{
    const struct stg_types *types = &walk->memory->layout.types;
    for (size_t word = at + 1; word < at + frame.words && word < walk->copied; word++) {
        uint64_t object;
        struct stg_info held = stg_object(walk->memory, walk->words[word], &object);
        if (held.type >= types->function_first && held.type < types->static_thunk)
            return held.address;
    }
    return 0;
}

static void follow_thunk_chain(struct walk *walk, struct stg_info frame, size_t at)
{
    struct thunk_chain *chain = &walk->chain;
    struct stg_stack *stack = walk->stack;
    if (frame.type == walk->memory->layout.types.update) {
        chain->after_update = true;
        return;
    }
    chain->length = chain->after_update && frame.address == chain->code ? chain->length + 1 : 0;
    chain->code = frame.address;
    chain->after_update = false;
    if (stack->builder || walk->first)
        return;
    if (chain->length == LONG_CHAIN)
        chain->builder = closure_held(walk, frame, at);
    if (chain->length == 2 * (size_t)LONG_CHAIN && chain->builder && stack->count < walk->most &&
        chain->builder == closure_held(walk, frame, at)) {
        stack->builder = stack->count;
        stack->frames[stack->count++] = chain->builder;
    }
}

static void add_frame(struct walk *walk, struct stg_info info, size_t at)
{
    const struct stg_types *types = &walk->memory->layout.types;
    if (info.type == types->ret_fun) {
        /* This stands for a function whose heap or stack check failed before it had a frame. */
        uint64_t object;
        struct stg_info function =
            stg_object(walk->memory, walk->words[at + FUN_FUNCTION], &object);
        if (function.type >= types->function_first && function.type <= types->function_last)
            add_code(walk, function.address);
    } else if (walk->all_frames || info.type == types->ret_small || info.type == types->ret_big) {
        add_code(walk, info.address);
    }
}

/*
 * Follows the chain of frames in the copied chunk from the word AT. If the chain leads on to
 * another chunk, this sets walk->next_chunk and returns STG_CAPPED.
 */
static enum stg_end follow_frames(struct walk *walk, size_t at)
{
    const struct stg_types *types = &walk->memory->layout.types;
    bool copied_in_part = walk->copied < walk->length;
    walk->next_chunk = 0;
    for (size_t frames = 0;; frames++) {
        /* Where the chunk's end is out of reach, a long run of valid frames is proof enough. */
        walk->steps++;
        if (!walk->full)
            walk->reached = walk->chunk.pointer + at * WORD;
        if (walk->steps > MOST_STEPS)
            return STG_CAPPED;
        if (copied_in_part && !frame_head_is_copied(walk, at))
            return frames > MOST_SKIPPED_WORDS ? STG_CAPPED : STG_FAILED;
        if (at >= walk->copied)
            return STG_FAILED;

        struct stg_info info = stg_info_at(walk->memory, walk->words[at]);
        uint64_t size = size_of_frame(walk, info, at);
        if (!size || size > walk->length - at)
            return STG_FAILED;
        add_frame(walk, info, at);
        follow_thunk_chain(walk, info, at);
        if (info.type == types->underflow && at + UNDERFLOW_NEXT_CHUNK < walk->copied)
            walk->next_chunk = walk->words[at + UNDERFLOW_NEXT_CHUNK];
        at += size;

        bool ends_chunk = at == walk->length;
        if (info.type == types->stop)
            return ends_chunk ? STG_WHOLE : STG_FAILED;
        if (info.type == types->underflow)
            return ends_chunk ? STG_CAPPED : STG_FAILED;
        /* Skip the equal frames that a recursion leaves. */
        while (info.words && at + size < walk->copied && walk->words[at] == info.address) {
            at += size;
            frames++;
        }
    }
}

/* Follows the first valid chain that starts within MOST_SKIPPED words of the copied chunk's top. */
static enum stg_end follow_first_chain(struct walk *walk, size_t most_skipped)
{
    enum stg_end end = STG_FAILED;
    for (size_t skipped = 0; end == STG_FAILED && skipped <= most_skipped; skipped++) {
        walk->stack->count = walk->first;
        walk->steps = 0;
        walk->chain = (struct thunk_chain){0};
        if (!walk->first)
            walk->stack->builder = 0;
        walk->full = false;
        end = follow_frames(walk, skipped);
    }
    return end;
}

/* Walks from CHUNK down. Its first frame may lie up to MOST_SKIPPED words below its pointer. */
static enum stg_end walk_chunks(struct walk *walk, struct chunk chunk, size_t most_skipped)
{
    if (!copy_chunk(walk, chunk))
        return STG_FAILED;
    enum stg_end end = follow_first_chain(walk, most_skipped);
    size_t words_read = walk->copied;
    while (end == STG_CAPPED && walk->next_chunk && !walk->full && words_read < MOST_WORDS) {
        if (!stg_find_chunk(walk->memory, walk->next_chunk, &chunk) || !copy_chunk(walk, chunk))
            return STG_FAILED;
        end = follow_frames(walk, 0);
        words_read += walk->copied;
    }
    if (end == STG_WHOLE && walk->full)
        return STG_CAPPED;
    return end;
}

/*
 * Adds the frames at the bottom of a stack whose walk was capped. They are read from the middle of
 * a chunk, where only a chain that ends with the stack itself can be told to be one. Returns
 * STG_WHOLE if they join up with the frames above.
 */
static enum stg_end add_root(struct walk *walk)
{
    struct stg_stack *stack = walk->stack;
    struct chunk bottom = walk->chunk;
    uint64_t reached = walk->reached;
    stack->cut = stack->count;
    if (!stg_find_bottom_chunk(walk->memory, stack->thread_id, &bottom))
        return STG_CAPPED;
    if (reached >= bottom.start && reached < bottom.end)
        bottom.pointer = reached;
    if (bottom.pointer < bottom.end - (uint64_t)ROOT_WORDS * WORD)
        bottom.pointer = bottom.end - (uint64_t)ROOT_WORDS * WORD;
    walk->first = stack->cut;
    walk->most = MOST_STG_FRAMES;
    if (copy_chunk(walk, bottom) && follow_first_chain(walk, walk->copied) == STG_WHOLE)
        return bottom.pointer == reached ? STG_WHOLE : STG_CAPPED;
    stack->count = stack->cut;
    return STG_CAPPED;
}

static void walk_from(const struct stg_memory *memory, struct chunk chunk, size_t most_skipped,
                      bool all_frames, struct stg_stack *stack)
{
    /* This is not zeroed, because it is large and the program is stopped while we work. */
    struct walk walk;
    walk.memory = memory;
    walk.stack = stack;
    walk.all_frames = all_frames;
    walk.first = 0;
    walk.most = MOST_TOP_FRAMES;
    walk.reached = 0;
    stack->end = walk_chunks(&walk, chunk, most_skipped);
    if (stack->end == STG_CAPPED)
        stack->end = add_root(&walk);
    if (stack->end == STG_FAILED)
        set_failed(stack);
}

/* Returns the address of the chunk that SpLim points into. */
static uint64_t chunk_of(const struct stg_layout *layout, struct stg_registers registers)
{
    return registers.limit - layout->at.stack_reserve - layout->at.stack_frames - layout->header;
}

/* The top chunk of a thread that is not running holds its stack pointer. */
void stg_walk_thread(const struct stg_memory *memory, uint64_t thread, bool all_frames,
                     struct stg_stack *stack)
{
    struct chunk chunk;
    stack->thread_id = stg_thread_id(memory, thread);
    if (thread && stg_find_chunk(memory, stg_top_chunk(memory, thread), &chunk))
        walk_from(memory, chunk, 0, all_frames, stack);
    else
        set_failed(stack);
}

/* Walks a running thread, whose stack pointer is in a register. */
static void walk_running(const struct stg_memory *memory, struct stg_registers registers,
                         bool all_frames, struct stg_stack *stack)
{
    uint64_t object = chunk_of(&memory->layout, registers);
    struct chunk chunk;
    if (object % WORD || !stg_find_chunk(memory, object, &chunk))
        return;
    chunk.pointer = registers.pointer;
    walk_from(memory, chunk, MOST_SKIPPED_WORDS, all_frames, stack);
}

/*
 * Walks the thread whose safe foreign call OS_THREAD is making. Returns false if there is none.
 *
 * The registers are of no use here, since the collector may move the stack during such a call, and
 * put another where they point. It may even do so while we read, so a walk counts only if the
 * stack is still in the same place afterwards.
 */
static bool walk_foreign_caller(const struct stg_memory *memory, uint64_t base, uint64_t os_thread,
                                bool all_frames, struct stg_stack *stack)
{
    uint64_t thread = stg_calling_thread(memory, base, os_thread);
    for (int tries = 0; thread && tries < MOST_TRIES; tries++) {
        uint64_t walked = stg_top_chunk(memory, thread);
        stg_walk_thread(memory, thread, all_frames, stack);
        thread = stg_calling_thread(memory, base, os_thread);
        if (stg_top_chunk(memory, thread) == walked && stack->end != STG_FAILED)
            break;
        set_failed(stack);
    }
    return thread != 0;
}

void stg_walk(const struct stg_memory *memory, struct stg_registers registers, uint64_t os_thread,
              bool all_frames, struct stg_stack *stack)
{
    uint64_t thread;
    bool holds_capability = stg_holds_capability(memory, registers.base, os_thread, &thread);
    uint64_t running_chunk = stg_top_chunk(memory, thread);
    set_failed(stack);
    stack->thread_id = stg_thread_id(memory, thread);
    if (!running_chunk && walk_foreign_caller(memory, registers.base, os_thread, all_frames, stack))
        return;
    /* Registers that point into another chunk than the running thread's are stale. */
    bool stale = running_chunk && running_chunk != chunk_of(&memory->layout, registers);
    if (holds_capability && !stale)
        walk_running(memory, registers, all_frames, stack);
}

void stg_walk_trigger(const struct stg_memory *memory, const uint64_t *bases, size_t count,
                      bool all_frames, struct stg_stack *stack)
{
    stg_walk_thread(memory, stg_triggering_thread(memory, bases, count), all_frames, stack);
}

uint64_t stg_retried_thunk(const struct stg_memory *memory, uint64_t pointer, uint64_t closure)
{
    enum { RETRY_FRAME_WORDS = 2 };
    const struct stg_types *types = &memory->layout.types;
    struct stg_info frame = stg_info_at(memory, stg_word(memory, pointer));
    if (frame.type != types->ret_small || frame.words != RETRY_FRAME_WORDS ||
        stg_word(memory, pointer + WORD) != closure)
        return 0;
    uint64_t object;
    struct stg_info held = stg_object(memory, closure, &object);
    return held.type > types->function_last && held.type <= types->static_thunk ? held.address : 0;
}
