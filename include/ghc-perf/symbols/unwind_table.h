/* Which code has unwinding information, from an ELF file's .eh_frame. */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/linux/elf_file.h"

/* As libunwind searches them: a function's start and its entry, both counted from the section. */
struct unwind_entry {
    int32_t start, record;
};

struct unwind_table {
    uint64_t address; /* of .eh_frame */
    struct span records;
    ARRAY(struct unwind_entry) entries; /* in order */
};

/* Made here and not read from .eh_frame_hdr, which static executables lack. */
void unwind_table_init(struct unwind_table *table, const struct elf_file *file);
void unwind_table_deinit(struct unwind_table *table);
/* Whether an entry covers ADDRESS, and if so where its function starts. */
bool unwind_table_find(const struct unwind_table *table, uint64_t address, uint64_t *start);
