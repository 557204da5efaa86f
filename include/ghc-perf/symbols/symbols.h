/* An ELF file's symbols and source lines, from libdw, with its separate debug file if it has one.
 */
#pragma once

#include <elfutils/libdwfl.h>
#include <stdbool.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/memory.h"

struct symbol {
    uint64_t address, size;
    const char *name;
    unsigned rank; /* of several names for one address, the lowest is best */
};

struct symbol_list {
    struct symbol *items;
    size_t count, capacity;
};

struct symbols {
    Dwfl *session;
    Dwfl_Module *module;
    uint64_t bias;   /* what libdw adds to the file's addresses */
    bool complete;   /* it has its private symbols, and not only those that it exports */
    bool unstripped; /* it has all its global ones, at least */
    bool may_download;
    struct symbol_list code; /* those that have a size */
    struct symbol_list closures;
};

/* FD stays the caller's. With MAY_DOWNLOAD, debuginfod's servers may be asked for the debug file.
 */
void symbols_init(struct symbols *symbols, const char *path, int fd, bool may_download);
void symbols_deinit(struct symbols *symbols);

/* Puts them in order of address, and keeps the best for each. */
void symbols_sort(struct symbol_list *list);
/* How many symbols start at or before ADDRESS. The last of them may or may not reach it. */
size_t symbols_before(const struct symbol_list *list, uint64_t address);
/* "FILE:LINE", for the caller to free; or NULL. START is that of the function which holds ADDRESS.
 */
char *symbols_line(struct symbols *symbols, uint64_t address, uint64_t start);

struct procedure {
    uint64_t start;
    const char *name; /* or NULL */
    char *place;      /* "FILE:LINE" of its start, or NULL */
};

/* The Haskell procedure that holds ADDRESS, by DWARF. */
bool symbols_procedure(struct symbols *symbols, uint64_t address, struct procedure *procedure);
void procedure_deinit(struct procedure *procedure);

/* A symbol of C or C++ as people know it, for the caller to free. */
char *symbol_display_name(const char *symbol);
