/*
 * The processes that are being sampled, and the code that each has mapped. This turns an address in
 * a process into a location: a place in a file, which is the same wherever the file is mapped.
 */
#pragma once

#include "ghc-perf/ghc/stg/memory.h"
#include "ghc-perf/symbols/object.h"

/* The addresses from START up to END hold a file's bytes from OFFSET on. */
struct mapping {
    uint64_t start, end, offset;
    uint32_t object; /* the file's number in processes.objects */
};

/* What sampling has taught us about a process's Haskell runtime. */
struct haskell_runtime {
    struct stg_layout layout;
    struct stg_cache *cache; /* for stg_memory, or NULL */
    ARRAY(uint64_t) bases;   /* the BaseReg of each capability that has been seen */
};

struct process {
    uint32_t pid;
    unsigned threads;
    /* Only code is listed, that of the executable first. A later mapping hides an earlier one. */
    ARRAY(struct mapping) mappings;
    uint32_t mappings_hash; /* of the mappings that /proc last listed */
    /*
     * libunwind's address space, which caches unwinding rules by address; or NULL. The unwinder
     * creates it when it needs one. The process owns it, and drops it when code is replaced.
     */
    struct unw_addr_space *unwind_cache;
    struct haskell_runtime runtime;
};

/* All zeroes is the empty set. */
struct processes {
    struct objects objects; /* the files that any of them has mapped */
    ARRAY(struct process *) live;
};

struct location {
    uint32_t object;  /* NOT_INTERNED if nothing is mapped at the address */
    bool readable;    /* The file could be read. If not, ADDRESS means nothing. */
    uint64_t address; /* as the file itself numbers its bytes */
};

void processes_deinit(struct processes *processes);
/* Returns the process PID, which is added if it is new. */
struct process *processes_get(struct processes *processes, uint32_t pid);

/* These record what the kernel reports about a process. */
void processes_map(struct processes *processes, struct mapping mapping, struct mapped_file file);
void processes_exec(struct processes *processes, uint32_t pid);
/* If PARENT equals CHILD, the process has started a thread. Otherwise it has started a process. */
void processes_fork(struct processes *processes, uint32_t parent, uint32_t child);
void processes_exit_thread(struct processes *processes, uint32_t pid);
void processes_remove(struct processes *processes, uint32_t pid);

/*
 * Replaces the mappings with those that /proc lists for the thread TID of the process. Returns
 * false if they cannot be read, or have not changed.
 */
bool process_refresh(struct processes *processes, struct process *process, uint32_t tid);

/* Returns NULL if no code is mapped at ADDRESS. */
const struct mapping *process_mapping_at(const struct process *process, uint64_t address);
/* This reads the file at ADDRESS if that has not been done yet. */
struct location process_locate(struct processes *processes, const struct process *process,
                               uint64_t address);
bool process_is_haskell(struct processes *processes, const struct process *process);
