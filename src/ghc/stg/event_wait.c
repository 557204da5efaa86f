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
    MOST_SEARCHED_WORDS = 24, /* A manager holds its array this near to the top of its stack. */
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

/*
 * The word before a constructor's table leads to a text such as "base:GHC.Event.PSQ.Tip", which is
 * read into TEXT. Returns what follows "GHC.Event." in it; empty for any other object.
 */
static struct span name_in_event_library(const struct stg_memory *memory, struct stg_info info,
                                         char text[LONGEST_DESCRIPTION + 1])
{
    if (!is_constructor(memory, info))
        return span_of("");
    uint64_t table = info.address - TABLE_SIZE - (memory->layout.header - WORD);
    int32_t distance = (int32_t)stg_word(memory, table - WORD);
    text[LONGEST_DESCRIPTION] = '\0';
    if (!memory->read(memory->data, info.address + (uint64_t)distance, text, LONGEST_DESCRIPTION))
        return span_of("");
    struct span name = span_of(or_empty(strchr(text, ':')));
    bool is_of_library = span_eat(&name, ":GHC.Event.") || span_eat(&name, ":GHC.Internal.Event.");
    return is_of_library ? name : span_of("");
}

static enum activity reason_shown_by(const struct stg_memory *memory, struct stg_info info)
{
    char text[LONGEST_DESCRIPTION + 1];
    struct span name = name_in_event_library(memory, info, text);
    if (span_starts(name, "PSQ.") || span_starts(name, "TimerManager."))
        return ACTIVITY_ON_DELAY;
    return name.length ? ACTIVITY_ON_IO : ACTIVITY_ON_MVAR;
}

/* A manager passes the kernel an array of its own to fill with events. */
static bool is_event_array(const struct stg_memory *memory, struct stg_info info)
{
    char text[LONGEST_DESCRIPTION + 1];
    return span_starts(name_in_event_library(memory, info, text), "Array.");
}

/* Returns the handler of the catch frame that is the second on the thread's stack, or 0. */
static uint64_t handler_under_top(const struct stg_memory *memory, uint64_t thread)
{
    struct chunk chunk;
    if (!stg_find_chunk(memory, stg_top_chunk(memory, thread), &chunk))
        return 0;
    uint64_t second =
        chunk.pointer + WORD * (uint64_t)stg_info_at(memory, stg_word(memory, chunk.pointer)).words;
    struct stg_info frame = stg_info_at(memory, stg_word(memory, second));
    if (frame.type != memory->layout.types.catch)
        return 0;
    return stg_word(memory, second + WORD * (uint64_t)(frame.words - 1));
}

enum activity stg_reason_for_mvar_wait(const struct stg_memory *memory, uint64_t thread,
                                       bool *is_certain)
{
    *is_certain = true;
    const struct stg_layout *layout = &memory->layout;
    uint64_t pointer = handler_under_top(memory, thread);
    uint64_t handler = 0;
    struct stg_info info = pointer ? stg_object(memory, pointer, &handler) : (struct stg_info){0};
    if (info.type < layout->types.function_first || info.type > layout->types.function_last)
        return ACTIVITY_ON_MVAR;
    if (info.address == memory->cache->delay_handler)
        return ACTIVITY_ON_DELAY;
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
    /* The queue of timers cannot be recognised while it is computed, so its handler is kept. */
    if (reason == ACTIVITY_ON_DELAY)
        memory->cache->delay_handler = info.address;
    bool may_be_delay = reason == ACTIVITY_ON_MVAR && captured && !memory->cache->delay_handler;
    *is_certain = !may_be_delay;
    return reason;
}

bool stg_is_manager(const struct stg_memory *memory, uint64_t thread)
{
    struct chunk chunk;
    if (!stg_find_chunk(memory, stg_top_chunk(memory, thread), &chunk))
        return false;
    for (uint64_t i = 0; i < MOST_SEARCHED_WORDS && chunk.pointer + i * WORD < chunk.end; i++) {
        struct value value =
            value_at(memory, stg_word(memory, chunk.pointer + i * WORD), MOST_LINKS);
        if (is_event_array(memory, value.info))
            return true;
    }
    return false;
}
