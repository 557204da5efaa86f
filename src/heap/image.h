/*
 * The code and the constant data of a process, read from its files. A census is analysed while the
 * process runs on, and it may end meanwhile.
 */
#pragma once

#include "ghc-perf/linux/tracee.h"
#include "ghc-perf/symbols/naming.h"
#include "heap/tables.h"

/* A file of Haskell code, with the addresses at which the process has it. */
struct image_file {
    uint64_t start, end;
    uint64_t bias; /* An address in the process, less the file's own. */
    const struct object *object;
};

struct image {
    struct program_code code;
    struct tracee tracee; /* Code that is in no file, as GHCi's may be, is read from the process. */
    struct processes processes;
    struct process *process;
    struct functions functions;
    ARRAY(struct image_file) files; /* In order of address. */
    bool is_stale;                  /* The mappings have changed since the files were listed. */
};

/* IMAGE must not move afterwards. */
void image_init(struct image *image, pid_t pid, struct stg_layout layout);
void image_deinit(struct image *image);
/* Reads the process's mappings again, which is quick. */
void image_refresh(struct image *image);
/* Reads the files that are new since then, with their symbols, which is slow. */
void image_load(struct image *image);
