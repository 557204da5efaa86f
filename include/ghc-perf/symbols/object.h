/*
 * An object is a file of code that a process has mapped: an executable, a shared library or the
 * vdso. It is read only when a sample first falls in it. Addresses here are the file's own, as its
 * symbols give them, and not those of any process.
 */
#pragma once

#include "ghc-perf/base/interner.h"
#include "ghc-perf/linux/unwind_table.h"
#include "ghc-perf/symbols/haskell_code.h"
#include "ghc-perf/symbols/local_code.h"

/* What the kernel says about the file behind a mapping. */
struct mapped_file {
    const char *path; /* It may be "[vdso]", or name no file at all. */
    uint64_t inode;
    uint32_t pid; /* the process that mapped it */
    double age;   /* the seconds since it was mapped; 0 if unknown */
};

struct object {
    char *path;
    char *name; /* the last part of the path, without any mark that the file is gone */
    struct mapped_file origin; /* the first mapping that we saw; it borrows PATH */
    /*
     * The file's ctime when we learnt of the mapping. It is 0 if the path led to another file or to
     * none by then, and negative if the file had been written over since it was mapped.
     */
    double changed;
    bool may_download; /* debuginfod's servers may be asked for its debug file. */
    bool is_loader;    /* It is the dynamic linker. */
    bool loaded;
    bool symbols_loaded;

    /* object_load sets these. */
    struct elf_file file; /* It is not open if the file is gone, was replaced, or is not ELF. */
    ARRAY(GElf_Phdr) segments;
    struct unwind_table unwinding;
    bool has_haskell;
    bool has_runtime;  /* It holds GHC's runtime system. */
    bool profiling;    /* It was built with -prof. */
    char *ghc_version; /* NULL if unknown */

    /* object_load_symbols sets these. */
    struct symbols symbols;
    struct local_code local;
    struct haskell_code haskell;
};

/* The objects of all sampled processes, numbered from 0. All zeroes is the empty set. */
struct objects {
    struct interner keys;
    ARRAY(struct object *) items;
    bool may_download;
};

/* Returns the number of FILE's object, which is added if it is new. */
uint32_t objects_find(struct objects *objects, struct mapped_file file);
void objects_deinit(struct objects *objects);

/* Reads what unwinding needs, unless that has been done. */
void object_load(struct object *object);
/* Reads the symbols of a loaded object, unless that has been done. This takes much longer. */
void object_load_symbols(struct object *object);
/* Finds the address of the byte at OFFSET in the file. Returns false if no segment holds it. */
bool object_address_of(const struct object *object, uint64_t offset, uint64_t *address);
/* Returns the file's bytes from ADDRESS to the end of their segment; empty if there are none. */
struct span object_bytes_at(const struct object *object, uint64_t address);
