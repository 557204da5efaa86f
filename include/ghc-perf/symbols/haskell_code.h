/*
 * Gathers all that a file says about the procedures of its Haskell code: in its symbols, in its
 * DWARF, and in the tables of -finfo-table-map. A module is read when it is first asked about.
 */
#pragma once

#include "ghc-perf/ghc/names/info_table_map.h"
#include "ghc-perf/ghc/names/module_code.h"
#include "ghc-perf/symbols/symbols.h"

struct known_module {
    struct module_code code;
    uint64_t dwarf_unit; /* If DWARF describes it, see symbols_haskell_unit. Otherwise it is 0. */
    uint64_t start, end; /* If DWARF does not, these are the bounds of its code. */
};

/* All zeroes is that of a file with no Haskell code. */
struct haskell_code {
    struct symbols *symbols;
    const struct elf_file *file;
    struct strbuf data; /* The file's .data, with its pointers relocated. It is read on demand. */
    struct info_table_map tables;
    ARRAY(struct known_module *) modules;
    /* The names of all the file's modules, and the package of each. They are listed on demand. */
    struct interner module_names;
    struct strvec packages;
};

/* SYMBOLS and FILE must outlast it. VERSION is that of the GHC that built the file, or NULL. */
void haskell_code_init(struct haskell_code *code, struct symbols *symbols,
                       const struct elf_file *file, const char *version);
void haskell_code_deinit(struct haskell_code *code);
/* Returns the module at ADDRESS, or NULL if the file has no more than exported symbols there. */
const struct known_module *haskell_code_module(struct haskell_code *code, uint64_t address);
