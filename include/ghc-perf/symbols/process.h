/* The processes being sampled, and what each has mapped. */
#pragma once

#include "ghc-perf/ghc/stg/memory.h"
#include "ghc-perf/symbols/object.h"

struct mapping {
    uint64_t start, end, offset;
    uint32_t object;
};

/* What sampling has taught us of a process's Haskell runtime. */
struct haskell_runtime {
    struct stg_layout layout;
    struct stg_info *infos; /* a cache for stg_memory, or NULL */
    ARRAY(uint64_t) bases;  /* the BaseReg of each capability seen */
};

struct process {
    uint32_t pid;
    unsigned threads;
    ARRAY(struct mapping) mappings; /* of code, oldest first; a later one hides an earlier */
    void *unwind_cache;             /* the unwinder's; dropped when the mappings change */
    uint32_t listing;               /* a hash of the mappings, as /proc last gave them */
    struct haskell_runtime runtime;
};

struct processes {
    struct objects objects;
    ARRAY(struct process *) live;
};

/* A place in a file's code, by the file's own addresses. */
struct location {
    uint32_t object; /* NOT_INTERNED if nothing is mapped there */
    bool readable;   /* the file could be read, so ADDRESS means something */
    uint64_t address;
};

void processes_deinit(struct processes *processes);
/* Creates it if need be. */
struct process *processes_get(struct processes *processes, uint32_t pid);

void processes_map(struct processes *processes, struct mapping mapping, struct mapped_file file);
void processes_exec(struct processes *processes, uint32_t pid);
/* A new thread if the two are equal, else a new process. */
void processes_fork(struct processes *processes, uint32_t parent, uint32_t child);
void processes_exit_thread(struct processes *processes, uint32_t pid);
void processes_remove(struct processes *processes, uint32_t pid);
/* Takes the mappings from /proc, by any thread's id. False if it fails, or they are as they were.
 */
bool process_refresh(struct processes *processes, struct process *process, uint32_t tid);

/* NULL if no code is mapped there. */
const struct mapping *process_mapping_at(const struct process *process, uint64_t address);
struct location process_locate(struct processes *processes, const struct process *process,
                               uint64_t address);
bool process_is_haskell(struct processes *processes, const struct process *process);
