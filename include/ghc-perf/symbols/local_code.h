/*
 * Which module owns Haskell code that has no symbol. GHC emits a binding before those that use it,
 * so the next symbol mostly tells. But a table of functions has no code, and recursive functions
 * come in any order. So we also ask which module holds the closure that points at the code.
 */
#pragma once

#include "ghc-perf/linux/elf_file.h"
#include "ghc-perf/symbols/symbols.h"

struct local_stretch {
    uint64_t start;
    const char *kin; /* some symbol of its module; NULL if that is in doubt */
};

struct local_code {
    /* Where top-level bindings start in the gaps between modules, each with the name of its kin. */
    struct symbol_list entries;
};

void local_code_init(struct local_code *local, const struct symbols *symbols,
                     const struct elf_file *file);
void local_code_deinit(struct local_code *local);

/* The part of a gap between symbols that holds ADDRESS, and belongs to one module. */
struct local_stretch local_code_at(const struct local_code *local, const struct symbols *symbols,
                                   uint64_t address);
/* The kin of the procedure that is known to begin at START. */
const char *local_code_kin(const struct local_code *local, const struct symbols *symbols,
                           uint64_t start);
