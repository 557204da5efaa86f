/*
 * The symbols and source lines of an ELF file, read with libdw from the file itself and from its
 * separate debug file, if it has one. All addresses are the file's own, and not those of a process.
 */
#pragma once

#include <elfutils/libdwfl.h>
#include <stdbool.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/memory.h"
#include "ghc-perf/results/profile/frame.h"

struct symbol {
    uint64_t address, size;
    const char *name; /* It lasts as long as the struct symbols that it came from. */
    unsigned rank;    /* Of several names for one address, the one with the lowest rank is used. */
};

struct symbol_list {
    struct symbol *items;
    size_t count, capacity;
};

struct symbols {
    Dwfl *session;
    Dwfl_Module *module; /* NULL if libdw could not read the file */
    uint64_t bias;       /* what libdw adds to the file's addresses */
    bool complete;       /* It names its private functions, and not only those that it exports. */
    bool has_all_globals;
    bool may_download;
    struct symbol_list code;     /* the symbols of code, sorted */
    struct symbol_list closures; /* the symbols of Haskell closures, sorted */
};

/*
 * Reads the file FD, which stays the caller's. With MAY_DOWNLOAD, debuginfod's servers may be asked
 * for the debug file. SYMBOLS must not move afterwards.
 */
void symbols_init(struct symbols *symbols, const char *path, int fd, bool may_download);
void symbols_deinit(struct symbols *symbols);

/* Sorts the list by address, and keeps only the best name for each address. */
void symbols_sort(struct symbol_list *list);
/* Returns how many symbols start at or before ADDRESS. The last of them may end before it. */
size_t symbols_before(const struct symbol_list *list, uint64_t address);

/* Whether two symbols, either of which may be NULL, are of one Haskell module or both of none. */
bool symbols_share_module(const char *one, const char *other);

/* Returns the source line of ADDRESS. START is the address of the function that holds it. */
struct place symbols_line(struct symbols *symbols, uint64_t address, uint64_t start);

/* A procedure of GHC's generated code, as DWARF describes it. The texts are borrowed. */
struct dwarf_procedure {
    uint64_t start;
    const char *linkage_name;
    const char *name; /* It may be one that the code generator made up. */
    /* The first line that lies at or after its start. FILE is a path, or NULL if there is none. */
    const char *file;
    unsigned line;
    uint64_t line_address;
};

struct dwarf_procedures {
    struct dwarf_procedure *items;
    size_t count, capacity;
};

/* Returns a number that stands for the Haskell module that DWARF has at ADDRESS, or 0. */
uint64_t symbols_haskell_unit(struct symbols *symbols, uint64_t address);
/* Adds all the procedures of that module. */
void symbols_list_procedures(struct symbols *symbols, uint64_t address,
                             struct dwarf_procedures *procedures);

/* Returns a C or C++ symbol as its source code spells it, for the caller to free. */
char *symbol_display_name(const char *symbol);
