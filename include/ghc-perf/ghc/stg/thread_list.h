/*
 * Lists all the Haskell threads of a process, with what each is doing. The runtime keeps them on a
 * list in each generation of its heap, and the generations are found from the heap itself, so no
 * symbols are needed. layout.h defines the terms.
 */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/ghc/stg/memory.h"
#include "ghc-perf/results/profile/activity.h"

enum { LONGEST_THREAD_LABEL = 47 };

struct stg_thread {
    uint64_t address;
    uint32_t id;
    enum activity activity; /* Why it waits, or ACTIVITY_MUTATOR if a capability is running it. */
    bool is_bound;          /* It runs a call from C, as the main thread does. */
    char label[LONGEST_THREAD_LABEL + 1]; /* That of labelThread, from GHC 9.6 on; or empty. */
};

struct stg_threads {
    struct stg_thread *items;
    size_t count, capacity;
};

/* Returns the youngest generation if the memory from START to END is a part of the heap; or 0. */
uint64_t stg_find_generations(const struct stg_memory *memory, uint64_t start, uint64_t end);
/*
 * Replaces THREADS with those that are alive, sorted by ID. YOUNGEST is that generation. Returns
 * false if a list changed while it was being read.
 */
bool stg_list_threads(const struct stg_memory *memory, uint64_t youngest,
                      struct stg_threads *threads);
/*
 * Whether THREAD is one of those with which the threaded runtime awaits I/O and timers for all the
 * others. MAIN_ID is the main thread's.
 */
bool stg_is_manager(const struct stg_thread *thread, uint32_t main_id);
