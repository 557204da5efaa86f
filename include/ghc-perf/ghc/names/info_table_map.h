/*
 * Reads the tables of -finfo-table-map from a file. For each procedure and each return point of a
 * module, they give a name, and often the place in the source that it came from.
 *
 * The tables are found by their shape, so a stripped program gives them too. Those that GHC has
 * compressed are passed over.
 */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/linux/elf_file.h"

/* The texts lie in the file. Each is empty if it is not known. */
struct info_table {
    uint64_t address; /* That of the code which follows the table. */
    enum { TABLE_TOP_LEVEL, TABLE_NESTED, TABLE_RETURN_POINT } kind;
    unsigned line, column;
    struct span name;  /* Such as "$wplough_r2nm". */
    struct span label; /* See struct code_mark. */
    struct span file;
    const char *module, *package;
};

struct info_table_map {
    struct info_table *items; /* They are sorted by address. */
    size_t count, capacity;
};

/* VERSION is that of the GHC that built FILE. The map is valid until the file is closed. */
void info_table_map_init(struct info_table_map *map, const struct elf_file *file,
                         const char *version);
void info_table_map_deinit(struct info_table_map *map);
/* Returns how many tables lie at or before ADDRESS. */
size_t info_table_map_before(const struct info_table_map *map, uint64_t address);
