#include "ghc-perf/symbols/local_code.h"

#include "ghc-perf/base/interner.h"
#include "ghc-perf/ghc/binary/zcode.h"

struct survey {
    struct local_code *local;
    const struct symbols *symbols;
    struct interner modules;
    ARRAY(uint64_t) last_closures; /* of each module */
};

static bool are_kin(const char *one, const char *other)
{
    return one && other && span_equal(haskell_module_of(one), haskell_module_of(other));
}

static const char *next_name(const struct symbol_list *list, uint64_t address)
{
    size_t next = symbols_before(list, address);
    return next < list->count ? list->items[next].name : NULL;
}

static uint64_t gap_start(const struct symbols *symbols, uint64_t address)
{
    size_t before = symbols_before(&symbols->code, address);
    const struct symbol *last = before ? &symbols->code.items[before - 1] : NULL;
    return last ? last->address + last->size : 0;
}

static void note_last_closures(struct survey *survey)
{
    for (size_t i = 0; i < survey->symbols->closures.count; i++) {
        const struct symbol *closure = &survey->symbols->closures.items[i];
        uint32_t module = interner_add(&survey->modules, haskell_module_of(closure->name));
        if (module == survey->last_closures.count)
            ARRAY_PUSH(survey->last_closures, 0);
        survey->last_closures.items[module] = closure->address;
    }
}

/* The word at PLACE holds TARGET. */
static void note_pointer(struct survey *survey, uint64_t place, uint64_t target)
{
    const struct symbol_list *code = &survey->symbols->code;
    size_t next = target % 8 ? 0 : symbols_before(code, target);
    if (!next || next == code->count ||
        target - code->items[next - 1].address < code->items[next - 1].size ||
        are_kin(code->items[next - 1].name, code->items[next].name))
        return;
    /* The linker drops unused closures, and the next one may then be a later module's. */
    uint32_t module = interner_find(&survey->modules, haskell_module_of(code->items[next].name));
    bool comes_first =
        module < survey->last_closures.count && place < survey->last_closures.items[module];
    const char *kin =
        comes_first ? next_name(&survey->symbols->closures, place) : code->items[next].name;
    ARRAY_PUSH(survey->local->entries, (struct symbol){target, .name = kin});
}

/* In a file that is relocated as it is loaded, the words themselves may be blank. */
static void note_pointers(struct survey *survey, const struct elf_file *file)
{
    struct span data = elf_file_section(file, ".data");
    struct span relocations = elf_file_section(file, ".rela.dyn");
    uint64_t start = elf_file_section_address(file, ".data");
    uint64_t word;
    Elf64_Rela relocation;
    for (size_t at = 0; at + sizeof word <= data.length; at += sizeof word) {
        memcpy(&word, data.data + at, sizeof word);
        note_pointer(survey, start + at, word);
    }
    for (size_t at = 0; at + sizeof relocation <= relocations.length; at += sizeof relocation) {
        memcpy(&relocation, relocations.data + at, sizeof relocation);
        if (!ELF64_R_SYM(relocation.r_info) && relocation.r_offset - start < data.length)
            note_pointer(survey, relocation.r_offset, (uint64_t)relocation.r_addend);
    }
}

void local_code_init(struct local_code *local, const struct symbols *symbols,
                     const struct elf_file *file)
{
    struct survey survey = {local, symbols};
    *local = (struct local_code){0};
    note_last_closures(&survey);
    note_pointers(&survey, file);
    symbols_sort(&local->entries);
    interner_deinit(&survey.modules);
    free(survey.last_closures.items);
}

void local_code_deinit(struct local_code *local)
{
    free(local->entries.items);
}

static const char *next_kin(const struct local_code *local, const struct symbols *symbols,
                            uint64_t address)
{
    size_t next = symbols_before(&local->entries, address);
    return next < local->entries.count &&
                   gap_start(symbols, local->entries.items[next].address) <= address
               ? local->entries.items[next].name
               : next_name(&symbols->code, address);
}

/* After an entry come its own body, and then the inner procedures of the next binding. */
struct local_stretch local_code_at(const struct local_code *local, const struct symbols *symbols,
                                   uint64_t address)
{
    struct local_stretch gap = {gap_start(symbols, address), next_kin(local, symbols, address)};
    const struct symbol *entries = local->entries.items;
    size_t last = symbols_before(&local->entries, address);
    for (size_t i = last; i > 0 && entries[i - 1].address >= gap.start; i--)
        if (!are_kin(entries[i - 1].name, gap.kin))
            return i == last ? (struct local_stretch){entries[i - 1].address}
                             : (struct local_stretch){entries[i].address, entries[i].name};
    return gap;
}

const char *local_code_kin(const struct local_code *local, const struct symbols *symbols,
                           uint64_t start)
{
    return next_kin(local, symbols, start - 1);
}
