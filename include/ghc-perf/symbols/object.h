/* A file of code that a process has mapped. It is read when a sample first falls in it. */
#pragma once

#include "ghc-perf/base/interner.h"
#include "ghc-perf/symbols/local_code.h"
#include "ghc-perf/symbols/unwind_table.h"

struct mapped_file {
    const char *path; /* may be "[vdso]", or name no file at all */
    uint64_t inode;
    uint32_t pid;
    double age; /* seconds since it was mapped; 0 if unknown */
};

struct object {
    char *path;
    const char *name;
    struct mapped_file origin; /* its path is PATH */
    double changed;            /* the file's ctime when we learnt of the mapping */
    bool may_download, loaded, symbols_loaded;
    struct elf_file file; /* not open if it is gone, replaced, or not ELF */
    ARRAY(GElf_Phdr) segments;
    struct unwind_table unwinding;
    struct symbols symbols; /* empty until object_load_symbols */
    struct local_code local;
    bool has_haskell, has_runtime, profiling;
    char *ghc_version; /* or NULL */
};

struct objects {
    struct interner keys;
    ARRAY(struct object *) items;
    bool may_download;
};

/* The object's number. */
uint32_t objects_find(struct objects *objects, struct mapped_file file);
void objects_deinit(struct objects *objects);

void object_load(struct object *object);
/* Much the slower part, which unwinding does without. */
void object_load_symbols(struct object *object);
/* The address that the file itself gives to the byte at OFFSET in it. */
bool object_address_of(const struct object *object, uint64_t offset, uint64_t *address);
/* The file's bytes from ADDRESS to the end of their segment; empty if there are none. */
struct span object_bytes_at(const struct object *object, uint64_t address);
