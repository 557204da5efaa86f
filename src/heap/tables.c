#include "heap/tables.h"

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/linux/arch.h"

enum {
    LONGEST_THUNK_CODE = 512, /* This many bytes of it are searched for the function it calls. */
    LARGEST_CLOSURE = 256,    /* In words. A table that claims more is taken for code. */
};

/* The words at which objects have the function that they apply. */
enum { FIRST_FREE_VARIABLE = 2, FUNCTION_OF_PARTIAL_APPLICATION = 2, FUNCTION_OF_APPLICATION = 3 };

void tables_deinit(struct tables *tables)
{
    free(tables->entries.items);
    word_map_deinit(&tables->by_code);
    word_map_deinit(&tables->by_function);
}

uint32_t tables_class(struct tables *tables, const char *name, enum heap_kind kind)
{
    return heap_profile_class(tables->profile, span_of(name), kind);
}

/* The two names of a class, while they are being put together. */
struct class_name {
    struct strbuf own, lasting;
};

static struct frame describe(const struct tables *tables, uint64_t address)
{
    return tables->code->describe(tables->code->memory.data, address);
}

static void add_words(struct class_name *name, const char *words)
{
    strbuf_puts(&name->own, words);
    strbuf_puts(&name->lasting, words);
}

/* Code that has no name is told apart by its address. */
static void add_code(struct class_name *name, const char *preposition, struct frame frame)
{
    AUTO_FREE char *lasting = frame_text_across_builds(&frame, true);
    struct frame shown = frame_by_origin(&frame);
    if (!shown.name && !shown.module)
        shown.kind = FRAME_NATIVE;
    AUTO_FREE char *own = frame_text(&shown);
    add_words(name, preposition);
    strbuf_puts(&name->own, own);
    strbuf_puts(&name->lasting, lasting);
}

static uint32_t class_of_name(struct tables *tables, struct class_name *name, enum heap_kind kind)
{
    uint32_t class = tables_class(tables, name->own.data, kind);
    heap_profile_set_lasting_name(tables->profile, class, strbuf_span(&name->lasting));
    strbuf_deinit(&name->lasting);
    strbuf_deinit(&name->own);
    return class;
}

/* Whether the code at ADDRESS starts another closure, and is no part of the one before. */
static bool starts_closure(const struct tables *tables, uint64_t address)
{
    struct stg_table table = stg_table_at(&tables->code->memory, address);
    bool is_small =
        (uint32_t)table.layout < LARGEST_CLOSURE && table.layout >> 32 < LARGEST_CLOSURE;
    return is_small && table.type_number &&
           table.type_number <= tables->runtime.layout->types.static_thunk;
}

/*
 * Returns the one top-level function that the thunk's code jumps to; 0 if there are none, or more.
 */
static uint64_t only_callee(const struct tables *tables, uint64_t code)
{
    const struct stg_memory *memory = &tables->code->memory;
    uint64_t callee = 0;
    for (uint64_t at = code; arch_haskell.jump_target && at < code + LONGEST_THUNK_CODE; at++) {
        char bytes[STG_WORD];
        if ((at > code && starts_closure(tables, at)) ||
            !memory->read(memory->data, at, bytes, sizeof bytes))
            return callee;
        uint64_t target = arch_haskell.jump_target((struct span){bytes, sizeof bytes}, at);
        if (!target || target == callee ||
            stg_table_at(memory, target).type_number != memory->layout.types.static_function)
            continue;
        if (callee)
            return 0;
        callee = target;
    }
    return 0;
}

/* A thunk's own code seldom has a name, so the function that it calls comes first. */
static void name_thunk(const struct tables *tables, struct table_entry *entry, struct frame own,
                       struct class_name *name)
{
    if (entry->is_of_runtime && own.name && starts_with(own.name, "stg_ap_")) {
        entry->function_word = FIRST_FREE_VARIABLE;
        return;
    }
    uint64_t callee = only_callee(tables, entry->code);
    struct frame called = callee ? describe(tables, callee) : (struct frame){0};
    if (called.name) {
        AUTO_FREE char *text = frame_text_across_builds(&called, true);
        add_words(name, " of ");
        add_words(name, text);
    }
    if (own.name || own.origin.name || !called.name)
        add_code(name, " in ", own);
}

static uint32_t classify(struct tables *tables, struct table_entry *entry)
{
    const struct stg_closure_type *type = entry->table.type;
    if (type->kind == HEAP_CONSTRUCTOR) {
        AUTO_FREE char *own = stg_constructor_name(&tables->code->memory, entry->code);
        return tables_class(tables, own ? own : type->name, type->kind);
    }
    struct class_name name = {0};
    struct frame own = type->has_code ? describe(tables, entry->code) : (struct frame){0};
    entry->is_of_runtime = own.kind == FRAME_RUNTIME;
    add_words(&name, type->name ? type->name : "unknown");
    if (type->shape == SHAPE_PARTIAL_APPLICATION)
        entry->function_word = FUNCTION_OF_PARTIAL_APPLICATION;
    else if (type->shape == SHAPE_APPLICATION)
        entry->function_word = FUNCTION_OF_APPLICATION;
    else if (type->shape == SHAPE_THUNK)
        name_thunk(tables, entry, own, &name);
    else if (type->has_code)
        add_code(&name, type->kind == HEAP_STACK ? " of " : " in ", own);
    return class_of_name(tables, &name, type->kind);
}

uint32_t tables_add(struct tables *tables, uint64_t address)
{
    struct table_entry entry = {.code = address,
                                .table = stg_table_at(&tables->code->memory, address)};
    if (stg_has_fixed_parts(&entry.table))
        entry.parts = stg_parts_of(tables->runtime, &entry.table, NULL, UINT64_MAX, 0);
    entry.class = classify(tables, &entry);
    if (entry.parts.words && entry.function_word >= entry.parts.words)
        entry.function_word = 0;
    ARRAY_PUSH(tables->entries, entry);
    word_map_add(&tables->by_code, address, (uint32_t)tables->entries.count);
    return (uint32_t)tables->entries.count - 1;
}

uint32_t tables_applying(struct tables *tables, uint32_t application, uint32_t function)
{
    const struct table_entry *callee = &tables->entries.items[function];
    uint64_t key = (uint64_t)application << 32 | function;
    uint32_t number = word_map_get(&tables->by_function, key);
    if (number)
        return number - 1;
    if (!callee->table.type->has_code || callee->function_word)
        return application;
    struct table_entry entry = tables->entries.items[application];
    struct class_name name = {0};
    add_words(&name, entry.table.type->name);
    add_code(&name, " of ", describe(tables, callee->code));
    entry.class = class_of_name(tables, &name, entry.table.type->kind);
    ARRAY_PUSH(tables->entries, entry);
    word_map_add(&tables->by_function, key, (uint32_t)tables->entries.count);
    return (uint32_t)tables->entries.count - 1;
}

uint32_t tables_holder(struct tables *tables, const char *what, uint64_t address)
{
    struct class_name name = {0};
    add_words(&name, what);
    add_code(&name, " ", describe(tables, address));
    return class_of_name(tables, &name, HEAP_OTHER);
}
