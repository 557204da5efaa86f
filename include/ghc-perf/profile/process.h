/* The processes being sampled, and what each has mapped. */
#pragma once

#include "ghc-perf/profile/object.h"

struct mapping {
    uint64_t start, end, offset;
    uint32_t object;
};

struct process {
    uint32_t pid;
    unsigned threads;
    ARRAY(struct mapping) mappings; /* of code, oldest first; a later one hides an earlier */
    void *unwind_cache;             /* the unwinder's; dropped when the mappings change */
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
/* Takes the mappings of a process that is already running from /proc. */
bool processes_adopt(struct processes *processes, uint32_t pid, unsigned threads);

struct location process_locate(struct processes *processes, const struct process *process,
                               uint64_t address);
bool process_is_haskell(struct processes *processes, const struct process *process);
