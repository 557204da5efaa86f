/* Reads the memory of a traced process, in the form that ghc/stg/ needs. */
#pragma once

#include "ghc-perf/linux/tracee.h"
#include "sampling/ptrace/page_cache.h"
#include "sampling/stack_sample.h"

/* It serves for one look at the process, as it does not notice changes in what it has read. */
struct remote {
    const struct tracee *tracee;
    struct processes *processes;
    struct process *process;
    struct stg_memory memory;
    /*
     * The bytes that were last read. The fields of a heap object are read one by one, and a system
     * call for each would keep the thread stopped for longer.
     */
    uint64_t cached_address;
    size_t cached_length;
    char cached[256];
    struct page_cache *pages; /* If the owner sets this, it is used in the place of those bytes. */
};

/* REMOTE must not move afterwards. */
void remote_init(struct remote *remote, struct processes *processes, const struct tracee *tracee);
/* Reads all SIZE bytes at ADDRESS, or returns false. */
bool remote_read(struct remote *remote, uint64_t address, void *bytes, size_t size);
/* Reads the process's mappings again. Returns whether they have changed. */
bool remote_refresh(struct remote *remote);
struct location remote_locate(const struct remote *remote, uint64_t address);
/* Adds the frames that were WALKED to those that STACK has. */
void remote_locate_frames(const struct remote *remote, const struct stg_stack *walked,
                          struct haskell_stack *stack);
