/* The places of the words are from GHC's rts/storage/Closures.h and InfoTables.h. */
#include "ghc-perf/ghc/stg/closure.h"

#include <limits.h>

#include "ghc-perf/base/strbuf.h"
#include "ghc/stg/thread.h"

enum {
    HALF_WORD_BITS = 32,
    WORD_BITS = 64,
    SMALL_BITMAP_SIZE_BITS = 6,
    LONGEST_CONSTRUCTOR_NAME = 1024,
    LEAST_BYTECODE_WORDS = 6,
    TRANSACTION_LOG_ENTRIES = 16,
};

/* The last fields of every info table. The code comes next. */
struct raw_table {
    uint64_t layout;
    uint32_t type;
    int32_t references; /* An offset from the code. In a constructor's table it is the tag. */
};

struct stg_table stg_table_at(const struct stg_memory *memory, uint64_t address)
{
    struct raw_table raw;
    if (address % STG_WORD || !memory->read(memory->data, address - sizeof raw, &raw, sizeof raw))
        raw = (struct raw_table){0};
    struct stg_table table = {
        .type_number = raw.type, .type = stg_closure_type_numbered(raw.type), .layout = raw.layout};
    if (raw.references && table.type->has_code)
        table.references = address + (uint64_t)raw.references;
    return table;
}

bool stg_has_fixed_parts(const struct stg_table *table)
{
    enum stg_shape shape = table->type->shape;
    return shape == SHAPE_FIELDS || shape == SHAPE_THUNK || shape == SHAPE_SELECTOR ||
           shape == SHAPE_WEAK || shape == SHAPE_THREAD;
}

/* A larger count is damage, and is cut down so that no sum overflows. */
static uint64_t count_in(const uint64_t *object, uint64_t room, uint64_t index)
{
    static const uint64_t absurd = UINT64_C(1) << 48;
    return index < room && object[index] < absurd ? object[index] : absurd;
}

static uint64_t high_half_in(const uint64_t *object, uint64_t room, uint64_t index)
{
    return index < room ? object[index] >> HALF_WORD_BITS : UINT32_MAX;
}

static struct stg_parts with_pointers(uint64_t first, uint64_t count, uint64_t other_words)
{
    return (struct stg_parts){.words = first + count + other_words,
                              .pointers = {first, first + count}};
}

/* An application has a function at the word FUNCTION, and its arguments after that. */
static struct stg_parts application(uint64_t function, uint64_t arguments)
{
    struct stg_parts parts = with_pointers(function, 1, arguments);
    parts.mixed = (struct stg_range){function + 1, parts.words};
    return parts;
}

static struct stg_parts with_frames(struct stg_parts parts, uint64_t first)
{
    parts.frames = (struct stg_range){first, parts.words};
    return parts;
}

static struct stg_parts stack_parts(const uint64_t *object, uint64_t room, uint64_t address)
{
    enum { SIZE = 1, POINTER = 2, FRAMES = 3 };
    if (room < FRAMES)
        return (struct stg_parts){0};
    struct stg_parts parts = {.words = FRAMES + (uint64_t)(uint32_t)object[SIZE]};
    uint64_t top = (object[POINTER] - address) / STG_WORD;
    return top >= FRAMES && top <= parts.words ? with_frames(parts, top) : (struct stg_parts){0};
}

/* It has the previous chunk, the number of entries in use, and the entries. */
static struct stg_parts transaction_log_parts(struct stg_runtime runtime, const uint64_t *object,
                                              uint64_t room)
{
    enum { USED = 2, ENTRIES = 3 };
    uint64_t entry = runtime.is_threaded ? 4 : 3;
    struct stg_parts parts = with_pointers(1, 1, 1 + entry * TRANSACTION_LOG_ENTRIES);
    parts.mixed = (struct stg_range){ENTRIES, ENTRIES + entry * count_in(object, room, USED)};
    return parts;
}

static struct stg_parts unchecked_parts(struct stg_runtime runtime, const struct stg_table *table,
                                        const uint64_t *object, uint64_t room, uint64_t address)
{
    uint64_t pointers = (uint32_t)table->layout;
    uint64_t others = table->layout >> HALF_WORD_BITS;
    uint64_t thread_words = 1 + runtime.layout->at.thread_size / STG_WORD;
    uint64_t stack = 1 + runtime.layout->at.thread_stack / STG_WORD;
    switch (table->type->shape) {
    case SHAPE_FIELDS:
        return with_pointers(1, pointers, others);
    case SHAPE_THUNK: /* A word for its result follows the header. */
        return with_pointers(2, pointers, others);
    case SHAPE_SELECTOR:
        return with_pointers(2, 1, 0);
    case SHAPE_PARTIAL_APPLICATION:
        return application(2, high_half_in(object, room, 1));
    case SHAPE_APPLICATION:
        return application(3, high_half_in(object, room, 2));
    case SHAPE_FROZEN_STACK:
        return with_frames(with_pointers(3, 1, count_in(object, room, 2)), 4);
    case SHAPE_CONTINUATION:
        return with_frames(with_pointers(4, 0, count_in(object, room, 3)), 4);
    case SHAPE_BYTES:
        return with_pointers(2, 0, (count_in(object, room, 1) + STG_WORD - 1) / STG_WORD);
    case SHAPE_ARRAY: /* Its size includes a table of the parts that have changed. */
        return (struct stg_parts){.words = 3 + count_in(object, room, 2),
                                  .pointers = {3, 3 + count_in(object, room, 1)}};
    case SHAPE_SMALL_ARRAY:
        return with_pointers(2, count_in(object, room, 1), 0);
    case SHAPE_BYTECODE: /* The empty range of frames makes sure that it has its fixed fields. */
        return (struct stg_parts){.words = high_half_in(object, room, 4),
                                  .pointers = {1, 4},
                                  .frames = {LEAST_BYTECODE_WORDS, LEAST_BYTECODE_WORDS}};
    case SHAPE_WEAK: /* It does not hold its key. If that has just died, its value is gone too. */
        return (struct stg_parts){
            .words = 6, .pointers = {1, STG_WEAK_KEY}, .mixed = {STG_WEAK_KEY + 1, 5}};
    case SHAPE_THREAD: /* Its last two words are counts of bytes. */
        return (struct stg_parts){
            .words = thread_words, .pointers = {stack, stack + 1}, .mixed = {1, thread_words - 2}};
    case SHAPE_STACK:
        return stack_parts(object, room, address);
    case SHAPE_TRANSACTION_LOG:
        return transaction_log_parts(runtime, object, room);
    default:
        return (struct stg_parts){0};
    }
}

struct stg_parts stg_parts_of(struct stg_runtime runtime, const struct stg_table *table,
                              const uint64_t *object, uint64_t room, uint64_t address)
{
    struct stg_parts parts = unchecked_parts(runtime, table, object, room, address);
    bool fits = parts.words <= room && parts.pointers.end <= parts.words &&
                parts.mixed.end <= parts.words && parts.frames.end <= parts.words;
    return fits ? parts : (struct stg_parts){0};
}

/* The word before the table leads to a text such as "base:GHC.Maybe.Just". */
char *stg_constructor_name(const struct stg_memory *memory, uint64_t address)
{
    int32_t offset;
    if (!memory->read(memory->data, address - sizeof(struct raw_table) - STG_WORD, &offset,
                      sizeof offset))
        return NULL;
    AUTO_STRBUF(text);
    char byte = 0;
    while (text.length < LONGEST_CONSTRUCTOR_NAME &&
           memory->read(memory->data, address + (uint64_t)offset + text.length, &byte, 1) && byte)
        strbuf_putc(&text, byte);
    if (!text.length || byte)
        return NULL;
    const char *colon = strchr(text.data, ':');
    return xstrdup(colon ? colon + 1 : text.data);
}

static uint64_t thread_field(const uint64_t *thread, unsigned offset)
{
    return thread[1 + offset / STG_WORD] >> (offset % STG_WORD * CHAR_BIT);
}

struct stg_thread_state stg_thread_state_of(const struct stg_layout *layout, const uint64_t *thread)
{
    return (struct stg_thread_state){
        .id = (uint32_t)thread_field(thread, layout->at.thread_id),
        .is_bound = thread_field(thread, layout->at.thread_bound) != 0,
        .is_blocked = (uint16_t)thread_field(thread, layout->at.thread_blockage) != 0,
        .has_ended = stg_action_is_end((uint16_t)thread_field(thread, layout->at.thread_action)),
    };
}

uint64_t stg_bytecode_frame_words(const uint64_t *object)
{
    return 2 + (uint64_t)(uint32_t)object[LEAST_BYTECODE_WORDS - 1];
}

struct stg_frame stg_frame_of(const struct stg_memory *memory, const struct stg_table *table,
                              uint64_t address, const uint64_t *frame, uint64_t room,
                              uint64_t bytecode_words)
{
    struct stg_frame found = {0};
    if (table->type->shape == SHAPE_SMALL_FRAME) {
        found.words = 1 + table->layout % (1 << SMALL_BITMAP_SIZE_BITS);
        found.small_bitmap = table->layout >> SMALL_BITMAP_SIZE_BITS;
    } else if (table->type->shape == SHAPE_LARGE_FRAME) {
        uint64_t bitmap = address + (uint64_t)(int32_t)table->layout;
        found.words = 1 + (uint64_t)(uint32_t)stg_word(memory, bitmap);
        found.large_bitmap = bitmap + STG_WORD;
    } else if (table->type->shape == SHAPE_FUNCTION_FRAME && room > 1) {
        found = (struct stg_frame){.words = 3 + (uint64_t)(uint32_t)frame[1], .is_mixed = true};
    } else if (table->type->shape == SHAPE_BYTECODE_FRAME) {
        found = (struct stg_frame){.words = bytecode_words, .is_mixed = true};
    }
    return found.words <= room ? found : (struct stg_frame){0};
}

bool stg_frame_has_pointer(const struct stg_memory *memory, const struct stg_frame *frame,
                           uint64_t index)
{
    uint64_t bit = index - 1;
    uint64_t bits = frame->small_bitmap;
    if (frame->large_bitmap)
        bits = stg_word(memory, frame->large_bitmap + bit / WORD_BITS * STG_WORD);
    return !(bits >> (bit % WORD_BITS) & 1);
}
