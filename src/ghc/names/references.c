/*
 * Finds which procedures of a module refer to which. The code is not decoded. Any four bytes count
 * if they give the exact address of a procedure or of its closure, outright or from their own end.
 */
#include "ghc-perf/base/cursor.h"
#include "ghc-perf/ghc/names/module_code.h"

enum {
    TAG_MASK = 7,
    LAST_PROCEDURE_SIZE = 256, /* Its end is not known, so this much of it is searched. */
};

struct search {
    struct module_code *code;
    struct span data;
    uint64_t data_address;
};

/* Returns the procedure that is entered at ADDRESS, or NULL. */
static const struct code_mark *entered_at(const struct module_code *code, uint64_t address)
{
    const struct code_mark *procedure = module_code_procedure(code, address);
    return procedure && procedure->entry == address ? procedure : NULL;
}

/* Returns the procedure of the static closure that POINTER, which may be tagged, points at. */
static const struct code_mark *closure_at(const struct search *search, uint64_t pointer)
{
    uint64_t offset = (pointer & ~(uint64_t)TAG_MASK) - search->data_address;
    if (offset >= search->data.length)
        return NULL;
    struct cursor closure = {span_skip(search->data, offset)};
    return entered_at(search->code, cursor_u64(&closure));
}

/* The four bytes that end at END lead to TARGET. */
static void note_reference(const struct search *search, uint64_t end, uint64_t target)
{
    struct module_code *code = search->code;
    const struct code_mark *to = closure_at(search, target);
    /* An info table ends with a closure that its code needs, and so belongs to what follows it. */
    const struct code_mark *from = module_code_procedure(code, to ? end : end - 1);
    if (!to)
        to = entered_at(code, target);
    if (!from || !to || to->label || from == to)
        return;
    struct code_reference reference = {.from = (size_t)(from - code->marks.items),
                                       .to = (size_t)(to - code->marks.items)};
    ARRAY_PUSH(code->references, reference);
}

void module_code_find_references(struct module_code *code, const struct elf_file *file,
                                 struct span data)
{
    struct search search = {code, data, elf_file_section_address(file, ".data")};
    uint64_t start = code->marks.items[0].address;
    uint64_t last = code->marks.items[code->marks.count - 1].address;
    struct span bytes =
        span_head(elf_file_bytes_at(file, start), last - start + LAST_PROCEDURE_SIZE);
    int32_t field;
    for (size_t at = 0; at + sizeof field <= bytes.length; at++) {
        memcpy(&field, bytes.data + at, sizeof field);
        uint64_t end = start + at + sizeof field;
        note_reference(&search, end, (uint64_t)field);
        note_reference(&search, end, end + (uint64_t)field);
    }
}
