/*
 * An index of an ELF file's .eh_frame section, which holds the rules for unwinding each function.
 * It tells which code can be unwound, and libunwind searches it for a function's rules.
 */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/linux/elf_file.h"

/* libunwind prescribes this layout. Both offsets count from the start of the section. */
struct unwind_entry {
    int32_t start;  /* the function's first instruction */
    int32_t record; /* the record that holds its rules */
};

struct unwind_table {
    uint64_t address;                   /* of the section */
    struct span records;                /* the section's bytes, borrowed from the file */
    ARRAY(struct unwind_entry) entries; /* sorted by start */
};

/* Builds the index. The linker's own, in .eh_frame_hdr, is missing from static executables. */
void unwind_table_init(struct unwind_table *table, const struct elf_file *file);
void unwind_table_deinit(struct unwind_table *table);

struct function_bounds {
    uint64_t start, size;
};

/* Returns the bounds of the function that holds ADDRESS; all zeroes if no entry covers it. */
struct function_bounds unwind_table_bounds(const struct unwind_table *table, uint64_t address);
/* Returns whether an entry covers ADDRESS, and if so sets *START to the start of its function. */
bool unwind_table_find(const struct unwind_table *table, uint64_t address, uint64_t *start);
