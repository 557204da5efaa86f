/* Chooses the threads that are asked to stop for a sample at each tick. */
#pragma once

#include "sampling/ptrace/threads.h"

/* With more threads than this, a tick on CPU time looks at a random part of them. */
enum { MOST_THREADS_PER_TICK = 128 };

/* Asks the threads that are running to stop, for the tick that was DUE at that time. */
void tick_begin(struct traced_threads *threads, double due);
/*
 * A Haskell thread may count as running while its OS thread is asleep, in an unsafe foreign call.
 * Only a stop gives its stack. FIRST is the first thread of the process.
 */
void tick_stop_sleepers(struct traced_threads *threads, struct traced_thread *first);
