/*
 * Such a wait lies right under a handler, which cancels the registration. The handler therefore
 * holds parts of its manager. Their constructors carry their own names, even in a stripped program.
 */
#include "ghc/stg/event_wait.h"

#include "ghc/stg/chunk.h"
#include "ghc/stg/thread.h"

enum {
    WORD = 8,
    MOST_CAPTURED = 12, /* No more of a handler's free variables are looked at. */
    MOST_LINKS = 6,     /* No more references and indirections are followed from each. */
    /* An info table is as long as this, and in a profiling build longer by what the header is. */
    TABLE_SIZE = 16,
    LONGEST_DESCRIPTION = 96,
};

static bool is_constructor(const struct stg_memory *memory, struct stg_info info)
{
    return info.type >= memory->layout.types.constructor_first &&
           info.type <= memory->layout.types.constructor_last;
}

struct value {
    uint64_t address;
    struct stg_info info;
};

/*
 * Follows IORefs and indirections from POINTER. atomicModifyIORef leaves a thunk that selects the
 * new value from a pair, so that is followed too, if the pair has been computed.
 */
static struct value value_at(const struct stg_memory *memory, uint64_t pointer, unsigned links_left)
{
    const struct stg_types *types = &memory->layout.types;
    struct value value;
    value.info = stg_object(memory, pointer, &value.address);
    uint32_t type = value.info.type;
    uint64_t fields = value.address + memory->layout.header;
    if (!links_left)
        return value;
    if (type == types->variable || type == types->dirty_variable || type == types->indirection ||
        type == types->black_hole)
        return value_at(memory, stg_word(memory, fields), links_left - 1);
    if (type != types->selector)
        return value;
    /* A thunk's first word is for its result. A selector's table starts with the field's number. */
    struct value pair = value_at(memory, stg_word(memory, fields + WORD), links_left - 1);
    uint64_t index = stg_word(memory, value.info.address - TABLE_SIZE);
    if (!is_constructor(memory, pair.info))
        return value;
    return value_at(memory, stg_word(memory, pair.address + memory->layout.header + index * WORD),
                    links_left - 1);
}

/* The word before a constructor's table leads to a text such as "base:GHC.Event.PSQ.Tip". */
static enum activity reason_shown_by(const struct stg_memory *memory, struct stg_info info)
{
    const struct stg_layout *layout = &memory->layout;
    if (!is_constructor(memory, info))
        return ACTIVITY_ON_MVAR;
    uint64_t table = info.address - TABLE_SIZE - (layout->header - WORD);
    int32_t distance = (int32_t)stg_word(memory, table - WORD);
    char text[LONGEST_DESCRIPTION + 1] = "";
    if (!memory->read(memory->data, info.address + (uint64_t)distance, text, LONGEST_DESCRIPTION))
        return ACTIVITY_ON_MVAR;
    struct span module = span_of(or_empty(strchr(text, ':')));
    if (!span_eat(&module, ":GHC.Event.") && !span_eat(&module, ":GHC.Internal.Event."))
        return ACTIVITY_ON_MVAR;
    bool is_timer = span_starts(module, "PSQ.") || span_starts(module, "TimerManager.");
    return is_timer ? ACTIVITY_ON_DELAY : ACTIVITY_ON_IO;
}

/* Returns the handler of the catch frame that is the second on the thread's stack, or 0. */
static uint64_t handler_under_top(const struct stg_memory *memory, uint64_t thread)
{
    struct chunk chunk;
    if (!stg_find_chunk(memory, stg_thread_field(memory, thread, memory->layout.at.thread_stack),
                        &chunk))
        return 0;
    uint64_t second =
        chunk.pointer + WORD * (uint64_t)stg_info_at(memory, stg_word(memory, chunk.pointer)).words;
    struct stg_info frame = stg_info_at(memory, stg_word(memory, second));
    if (frame.type != memory->layout.types.catch)
        return 0;
    return stg_word(memory, second + WORD * (uint64_t)(frame.words - 1));
}

enum activity stg_reason_for_mvar_wait(const struct stg_memory *memory, uint64_t thread)
{
    const struct stg_layout *layout = &memory->layout;
    uint64_t pointer = handler_under_top(memory, thread);
    uint64_t handler = 0;
    struct stg_info info = pointer ? stg_object(memory, pointer, &handler) : (struct stg_info){0};
    if (info.type < layout->types.function_first || info.type > layout->types.function_last)
        return ACTIVITY_ON_MVAR;
    /* The table starts with the number of the closure's pointers. */
    uint32_t captured = (uint32_t)stg_word(memory, info.address - TABLE_SIZE);
    enum activity reason = ACTIVITY_ON_MVAR;
    for (uint64_t i = 0; i < captured && i < MOST_CAPTURED && reason != ACTIVITY_ON_DELAY; i++) {
        struct value value =
            value_at(memory, stg_word(memory, handler + layout->header + i * WORD), MOST_LINKS);
        enum activity shown = reason_shown_by(memory, value.info);
        if (shown != ACTIVITY_ON_MVAR)
            reason = shown;
    }
    return reason;
}
