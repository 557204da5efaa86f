/*
 * Finds the module of local code: Haskell code that has no symbol, and so lies in a gap between two
 * symbols.
 *
 * GHC emits a binding before those that use it, so local code mostly belongs to the module of the
 * next symbol. But a binding that is only data, such as a table of functions, has no code of its
 * own, and mutually recursive functions come in any order. So we also look at which module holds
 * the closure that points at the code.
 *
 * A module is given as the name of some symbol in it, which haskell_name_init can decode.
 */
#pragma once

#include "ghc-perf/linux/elf_file.h"
#include "ghc-perf/symbols/symbols.h"

/* A part of a gap whose code all belongs to one module. */
struct local_range {
    uint64_t start;
    const char *module_symbol; /* A symbol of that module, or NULL if the module is uncertain. */
};

struct local_code {
    /*
     * The entry points of top-level bindings, in those gaps that lie between two modules. Each has
     * the name of a symbol of its module.
     */
    struct symbol_list entries;
};

/* LOCAL borrows names from SYMBOLS. */
void local_code_init(struct local_code *local, const struct symbols *symbols,
                     const struct elf_file *file);
void local_code_deinit(struct local_code *local);

/* Returns the range that holds ADDRESS. */
struct local_range local_code_at(const struct local_code *local, const struct symbols *symbols,
                                 uint64_t address);
/* Returns a symbol of the module of the procedure that is known to begin at START, or NULL. */
const char *local_code_module_symbol(const struct local_code *local, const struct symbols *symbols,
                                     uint64_t start);
