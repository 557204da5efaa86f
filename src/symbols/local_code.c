#include "ghc-perf/symbols/local_code.h"

#include "ghc-perf/base/interner.h"
#include "ghc-perf/ghc/binary/zcode.h"

/* GHC aligns the entry point of a closure to this many bytes. */
enum { ENTRY_ALIGNMENT = 8 };

/* The state of a search of the file's data for pointers to local code. */
struct pointer_scan {
    struct local_code *local;
    const struct symbols *symbols;
    struct interner modules;
    ARRAY(uint64_t) last_closures; /* for each of those modules, the address of its last closure */
};

/* Returns the name of the first symbol after ADDRESS, or NULL. */
static const char *next_name(const struct symbol_list *list, uint64_t address)
{
    size_t next = symbols_before(list, address);
    return next < list->count ? list->items[next].name : NULL;
}

/* Returns the end of the last symbol of code that starts at or before ADDRESS, or 0. */
static uint64_t gap_start(const struct symbols *symbols, uint64_t address)
{
    size_t before = symbols_before(&symbols->code, address);
    if (!before)
        return 0;
    const struct symbol *last = &symbols->code.items[before - 1];
    return last->address + last->size;
}

static void note_last_closures(struct pointer_scan *scan)
{
    for (size_t i = 0; i < scan->symbols->closures.count; i++) {
        const struct symbol *closure = &scan->symbols->closures.items[i];
        uint32_t module = interner_add(&scan->modules, haskell_module_of(closure->name));
        if (module == scan->last_closures.count)
            ARRAY_PUSH(scan->last_closures, 0);
        scan->last_closures.items[module] = closure->address;
    }
}

/* The word at PLACE holds TARGET. Adds an entry if that points into a gap between two modules. */
static void note_pointer(struct pointer_scan *scan, uint64_t place, uint64_t target)
{
    if (target % ENTRY_ALIGNMENT)
        return;
    const struct symbol_list *code = &scan->symbols->code;
    size_t before = symbols_before(code, target);
    if (before == 0 || before == code->count)
        return;
    const struct symbol *previous = &code->items[before - 1];
    const struct symbol *next = &code->items[before];
    if (target - previous->address < previous->size ||
        symbols_share_module(previous->name, next->name))
        return;
    /*
     * The closure at PLACE belongs to the module of the next closure that has a symbol. But the
     * linker drops unused closures, so that may be a later module than that of the next code.
     */
    struct symbol entry = {.address = target, .name = next->name};
    uint32_t module = interner_find(&scan->modules, haskell_module_of(next->name));
    if (module < scan->last_closures.count && place < scan->last_closures.items[module])
        entry.name = next_name(&scan->symbols->closures, place);
    ARRAY_PUSH(scan->local->entries, entry);
}

static void note_pointers(struct pointer_scan *scan, const struct elf_file *file)
{
    AUTO_STRBUF(data);
    elf_file_relocated_section(file, ".data", &data);
    uint64_t start = elf_file_section_address(file, ".data");
    uint64_t word;
    for (size_t at = 0; at + sizeof word <= data.length; at += sizeof word) {
        memcpy(&word, data.data + at, sizeof word);
        note_pointer(scan, start + at, word);
    }
}

void local_code_init(struct local_code *local, const struct symbols *symbols,
                     const struct elf_file *file)
{
    struct pointer_scan scan = {.local = local, .symbols = symbols};
    *local = (struct local_code){0};
    note_last_closures(&scan);
    note_pointers(&scan, file);
    symbols_sort(&local->entries);
    interner_deinit(&scan.modules);
    free(scan.last_closures.items);
}

void local_code_deinit(struct local_code *local)
{
    free(local->entries.items);
}

/* Returns a symbol of the module of the next entry in ADDRESS's gap, or of the code after it. */
static const char *next_module_symbol(const struct local_code *local, const struct symbols *symbols,
                                      uint64_t address)
{
    size_t next = symbols_before(&local->entries, address);
    if (next < local->entries.count) {
        const struct symbol *entry = &local->entries.items[next];
        if (gap_start(symbols, entry->address) <= address)
            return entry->name;
    }
    return next_name(&symbols->code, address);
}

/*
 * An entry is followed by its own body, and then by the inner procedures of the next binding. So
 * the code between the entries of two modules may belong to either.
 */
struct local_range local_code_at(const struct local_code *local, const struct symbols *symbols,
                                 uint64_t address)
{
    uint64_t gap = gap_start(symbols, address);
    const char *module_symbol = next_module_symbol(local, symbols, address);
    const struct symbol *entries = local->entries.items;
    size_t before = symbols_before(&local->entries, address);
    for (size_t i = before; i > 0 && entries[i - 1].address >= gap; i--) {
        if (symbols_share_module(entries[i - 1].name, module_symbol))
            continue;
        if (i == before)
            return (struct local_range){entries[i - 1].address, NULL};
        return (struct local_range){entries[i].address, entries[i].name};
    }
    return (struct local_range){gap, module_symbol};
}

const char *local_code_module_symbol(const struct local_code *local, const struct symbols *symbols,
                                     uint64_t start)
{
    return next_module_symbol(local, symbols, start - 1);
}
