/*
 * The info tables that the objects and frames of a process have, each with the class that it puts
 * them in. A table is read and named when it is first met, and kept for later censuses.
 */
#pragma once

#include "ghc-perf/base/word_map.h"
#include "ghc-perf/ghc/stg/closure.h"
#include "ghc-perf/results/profile/frame.h"

/* The code of a process, which can be read even after the process has ended. */
struct program_code {
    struct stg_memory memory;
    /* Describes the code at ADDRESS. The frame borrows its texts. Its data is that of MEMORY. */
    struct frame (*describe)(void *data, uint64_t address);
};

struct table_entry {
    uint64_t code;
    struct stg_table table;
    struct stg_parts parts; /* If all its objects have the same; otherwise it is all zeroes. */
    uint32_t class;
    bool is_of_runtime; /* A symbol shows its code to be the runtime's. */
    /* Its objects only apply a function, at this word, which tells more than their own code. */
    uint32_t function_word;
};

/* The owner sets the first three fields, and zeroes the rest. */
struct tables {
    const struct program_code *code;
    struct stg_runtime runtime;
    struct heap_profile *profile; /* It numbers the classes. */
    ARRAY(struct table_entry) entries;
    struct word_map by_code;     /* These two give an entry's index plus one. */
    struct word_map by_function; /* The key has the indices of an application and its function. */
};

void tables_deinit(struct tables *tables);
/* Returns the index of a new entry for the code at ADDRESS. */
uint32_t tables_add(struct tables *tables, uint64_t address);
/* Returns the index of an entry like APPLICATION, whose class is named after FUNCTION. */
uint32_t tables_applying(struct tables *tables, uint32_t application, uint32_t function);
/* Returns the class of a holder such as "CAF Main.table", given "CAF" and the code at ADDRESS. */
uint32_t tables_holder(struct tables *tables, const char *what, uint64_t address);
/* Returns the class of a fixed NAME. */
uint32_t tables_class(struct tables *tables, const char *name, enum heap_kind kind);

/* Returns the index of the entry for the code at ADDRESS. Adding one moves the others. */
static inline uint32_t tables_find(struct tables *tables, uint64_t address)
{
    uint32_t number = word_map_get(&tables->by_code, address);
    return number ? number - 1 : tables_add(tables, address);
}
