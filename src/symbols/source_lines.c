/* Looks up source lines and Haskell procedures in a file's DWARF, for symbols/symbols.h. */
#include <dwarf.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/symbols/symbols.h"

struct compilation_unit {
    Dwarf_Die root;
    Dwarf_Addr shift; /* what to add to one of the file's addresses to get DWARF's */
};

/*
 * Finds the unit that holds ADDRESS. We ask the DWARF itself, because libdw's module would answer
 * for an address in no unit with the last line of whichever unit comes before it.
 */
static bool find_unit(struct symbols *symbols, uint64_t address, struct compilation_unit *unit)
{
    enum { MOST_UNITS_ASKED = 2000 };
    if (!symbols->module)
        return false;
    Dwarf_Addr dwarf_bias;
    Dwarf *dwarf = dwfl_module_getdwarf(symbols->module, &dwarf_bias);
    if (!dwarf)
        return false;
    unit->shift = symbols->bias - dwarf_bias;
    if (dwarf_addrdie(dwarf, address + unit->shift, &unit->root))
        return true;
    /* clang writes no index of addresses, so then each unit must be asked. */
    Dwarf_CU *current = NULL;
    for (int asked = 0; asked < MOST_UNITS_ASKED; asked++) {
        if (dwarf_get_units(dwarf, current, &current, NULL, NULL, &unit->root, NULL) != 0)
            return false;
        if (dwarf_haspc(&unit->root, address + unit->shift) > 0)
            return true;
    }
    return false;
}

struct place symbols_line(struct symbols *symbols, uint64_t address, uint64_t start)
{
    const struct place unknown = {0};
    struct compilation_unit unit;
    if (!find_unit(symbols, address, &unit))
        return unknown;
    Dwarf_Line *line = dwarf_getsrc_die(&unit.root, address + unit.shift);
    Dwarf_Addr line_address = 0;
    if (!line || dwarf_lineaddr(line, &line_address) != 0)
        return unknown;
    /* GHC gives some functions no lines, and the nearest line is then another function's. */
    if (line_address < start + unit.shift)
        return unknown;
    const char *file = dwarf_linesrc(line, NULL, NULL);
    int number = 0;
    if (!file || dwarf_lineno(line, &number) != 0 || number <= 0)
        return unknown;
    return (struct place){.file = xstrdup(path_base(file)), .line = (unsigned)number};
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

/*
 * GHC's entry for a procedure gives the extent of its first block alone. But every procedure has an
 * entry, so the one that starts last before the address holds it.
 */
bool symbols_procedure(struct symbols *symbols, uint64_t address, struct procedure *procedure)
{
    struct compilation_unit unit;
    Dwarf_Die entry;
    if (!find_unit(symbols, address, &unit) || dwarf_child(&unit.root, &entry) != 0)
        return false;
    Dwarf_Addr nearest = 0;
    const char *name = NULL;
    do {
        Dwarf_Addr candidate = procedure_start(&entry);
        if (candidate <= address + unit.shift && candidate > nearest) {
            nearest = candidate;
            name = dwarf_diename(&entry);
        }
    } while (dwarf_siblingof(&entry, &entry) == 0);
    if (!nearest)
        return false;
    uint64_t start = nearest - unit.shift;
    *procedure = (struct procedure){
        .start = start,
        .name = name,
        .place = symbols_line(symbols, start, start - 1), /* Its line may start a byte early too. */
    };
    return true;
}

void procedure_deinit(struct procedure *procedure)
{
    place_deinit(&procedure->place);
}
