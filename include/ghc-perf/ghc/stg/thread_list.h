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
    uint64_t id;
    uint64_t address;
    enum activity activity; /* Why it waits, or ACTIVITY_MUTATOR if a capability is running it. */
    bool is_bound;          /* It runs a call from C, as the main thread does. */
    /* It is one of those with which the threaded runtime awaits I/O and timers for the others. */
    bool is_manager;
    bool is_unchanged;  /* It has not run since the last listing. */
    uint64_t os_thread; /* If it is running: a pthread_t, or 0 in the runtime that has only one. */
    char label[LONGEST_THREAD_LABEL + 1]; /* That of labelThread, from GHC 9.6 on; or empty. */

    /* These spare the next listing some work. */
    uint32_t signature;  /* A hash that changes whenever it runs or moves; or 0 if there is none. */
    unsigned calls_seen; /* In how many listings it has been in a foreign call. */
};

struct stg_threads {
    struct stg_thread *items;
    size_t count, capacity;
};

/*
 * Replaces THREADS, which is empty or the last listing, with those that are alive, sorted by ID.
 * YOUNGEST is that generation; see storage.h. If a list changes while it is read, this returns
 * false and leaves them.
 */
bool stg_list_threads(const struct stg_memory *memory, uint64_t youngest,
                      struct stg_threads *threads);
/*
 * Reads the memory that the next listing, and a walk of the stack, will need for a THREAD of the
 * last one. It is for a caller that keeps what has been read.
 */
void stg_read_ahead(const struct stg_memory *memory, const struct stg_thread *thread);
