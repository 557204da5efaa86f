/*
 * Turns snapshots into censuses in a thread of its own, so that the program runs on meanwhile. One
 * small snapshot may wait for its turn. A large one waits with the program stopped, as two copies
 * would take too much memory. So does a second small one, unless it or the first can be spared. All
 * these functions are for the tracer's thread.
 */
#pragma once

#include <pthread.h>

#include "heap/census.h"
#include "heap/image.h"

/* What the runtime itself has counted. */
struct heap_size {
    uint64_t bytes;
    uint64_t stack_bytes; /* The part of that in the threads' stacks. */
};

/* A snapshot, with what was noted as it was taken. */
struct heap_copy {
    bool is_taken;
    struct heap_snapshot snapshot;
    struct heap_census census;
    struct heap_size counted;
    const char *problem; /* Why there is no snapshot, or NULL. The text is static. */
};

struct analyser {
    pthread_t thread;
    bool is_running; /* While it is, only the thread may touch the next three. */
    struct image image;
    struct census_taker taker;
    struct heap_copy current;
    struct heap_copy waiting;
};

/* It starts by reading the process's files. ANALYSER must not move afterwards. */
void analyser_init(struct analyser *analyser, pid_t pid, struct stg_layout layout,
                   bool is_threaded);
void analyser_deinit(struct analyser *analyser);

/* Starts on a copy that has been taken, if it can. Returns whether the thread is at rest. */
bool analyser_poll(struct analyser *analyser);
/*
 * The same, but this starts any marking that was put off too.
 * Then any copy can be taken at once.
 */
bool analyser_clear(struct analyser *analyser);
/* Returns the copy to fill with a heap that is so COUNTED, or NULL if a better one is waiting. */
struct heap_copy *analyser_make_room(struct analyser *analyser, struct heap_size counted);
/* Waits until every copy has been scanned. */
void analyser_finish(struct analyser *analyser);
