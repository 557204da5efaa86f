/* Looks up source lines and Haskell procedures in a file's DWARF, for symbols/symbols.h. */
#include <dwarf.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/symbols/symbols.h"

struct compilation_unit {
    Dwarf_Die root;
    Dwarf_Addr shift; /* what to add to one of the file's addresses to get DWARF's */
};

static Dwarf *dwarf_of(struct symbols *symbols, struct compilation_unit *unit)
{
    Dwarf_Addr dwarf_bias = 0;
    Dwarf *dwarf = symbols->module ? dwfl_module_getdwarf(symbols->module, &dwarf_bias) : NULL;
    unit->shift = symbols->bias - dwarf_bias;
    return dwarf;
}

/*
 * Finds the unit that holds ADDRESS. We ask the DWARF itself, because libdw's module would answer
 * for an address in no unit with the last line of whichever unit comes before it.
 */
static bool find_indexed_unit(struct symbols *symbols, uint64_t address,
                              struct compilation_unit *unit)
{
    Dwarf *dwarf = dwarf_of(symbols, unit);
    return dwarf && dwarf_addrdie(dwarf, address + unit->shift, &unit->root);
}

/* clang writes no index of addresses, so then each unit must be asked. */
static bool find_unit(struct symbols *symbols, uint64_t address, struct compilation_unit *unit)
{
    enum { MOST_UNITS_ASKED = 2000 };
    if (find_indexed_unit(symbols, address, unit))
        return true;
    Dwarf *dwarf = dwarf_of(symbols, unit);
    Dwarf_CU *current = NULL;
    for (int asked = 0; dwarf && asked < MOST_UNITS_ASKED; asked++) {
        if (dwarf_get_units(dwarf, current, &current, NULL, NULL, &unit->root, NULL) != 0)
            return false;
        if (dwarf_haspc(&unit->root, address + unit->shift) > 0)
            return true;
    }
    return false;
}

/* Returns the path of the source of ADDRESS, and sets *NUMBER to its line; or returns NULL. */
static const char *line_in_unit(struct compilation_unit *unit, uint64_t address, uint64_t start,
                                unsigned *number)
{
    Dwarf_Line *line = dwarf_getsrc_die(&unit->root, address + unit->shift);
    Dwarf_Addr line_address = 0;
    if (!line || dwarf_lineaddr(line, &line_address) != 0)
        return NULL;
    /* GHC gives some functions no lines, and the nearest line is then another function's. */
    if (line_address < start + unit->shift)
        return NULL;
    int found = 0;
    if (dwarf_lineno(line, &found) != 0 || found <= 0)
        return NULL;
    *number = (unsigned)found;
    return dwarf_linesrc(line, NULL, NULL);
}

struct place symbols_line(struct symbols *symbols, uint64_t address, uint64_t start)
{
    struct compilation_unit unit;
    unsigned line = 0;
    const char *file =
        find_unit(symbols, address, &unit) ? line_in_unit(&unit, address, start, &line) : NULL;
    return file ? (struct place){xstrdup(path_base(file)), line} : (struct place){0};
}

/* Returns the DWARF address at which ENTRY's procedure starts, or 0 if it describes none. */
static Dwarf_Addr procedure_start(Dwarf_Die *entry)
{
    enum { ALIGNMENT = 8 };
    Dwarf_Addr start;
    if (dwarf_tag(entry) != DW_TAG_subprogram || dwarf_lowpc(entry, &start) != 0)
        return 0;
    /* Some versions of GHC say that it starts a byte early, for the sake of debuggers. */
    return (start + 1) % ALIGNMENT == 0 ? start + 1 : start;
}

static void find_first_line(struct compilation_unit *unit, struct dwarf_procedure *procedure)
{
    /* A procedure's line may start a byte early too. */
    procedure->line_address = procedure->start;
    procedure->file = line_in_unit(unit, procedure->start, procedure->start - 1, &procedure->line);
    Dwarf_Lines *lines;
    size_t count = 0;
    if (procedure->file || dwarf_getsrclines(&unit->root, &lines, &count) != 0)
        return;
    Dwarf_Addr address = 0;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        dwarf_lineaddr(dwarf_onesrcline(lines, middle), &address);
        if (address <= procedure->start + unit->shift)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == count || dwarf_lineaddr(dwarf_onesrcline(lines, low), &address) != 0)
        return;
    procedure->line_address = address - unit->shift;
    procedure->file =
        line_in_unit(unit, procedure->line_address, procedure->line_address, &procedure->line);
}

uint64_t symbols_haskell_unit(struct symbols *symbols, uint64_t address)
{
    struct compilation_unit unit;
    bool is_haskell =
        find_indexed_unit(symbols, address, &unit) && dwarf_srclang(&unit.root) == DW_LANG_Haskell;
    return is_haskell ? dwarf_dieoffset(&unit.root) : 0;
}

/* GHC's entry gives the extent of a procedure's first block alone, so only starts are read. */
void symbols_list_procedures(struct symbols *symbols, uint64_t address,
                             struct dwarf_procedures *procedures)
{
    struct compilation_unit unit;
    Dwarf_Die entry;
    if (!find_indexed_unit(symbols, address, &unit) || dwarf_child(&unit.root, &entry) != 0)
        return;
    do {
        Dwarf_Addr start = procedure_start(&entry);
        if (!start)
            continue;
        Dwarf_Attribute attribute;
        struct dwarf_procedure procedure = {
            .start = start - unit.shift,
            .linkage_name =
                dwarf_formstring(dwarf_attr(&entry, DW_AT_MIPS_linkage_name, &attribute)),
            .name = dwarf_diename(&entry),
        };
        if (!procedure.linkage_name)
            procedure.linkage_name =
                dwarf_formstring(dwarf_attr(&entry, DW_AT_linkage_name, &attribute));
        find_first_line(&unit, &procedure);
        ARRAY_PUSH(*procedures, procedure);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}
