/*
 * A Haskell thread may count as running while its OS thread is asleep, in an unsafe foreign call.
 * Only a stop gives its stack, which a profile of elapsed time needs.
 */
#pragma once

#include "sampling/ptrace/threads.h"

/* Asks such OS threads to stop, in the process whose first thread is FIRST. */
void sleepers_stop(struct traced_threads *threads, struct traced_thread *first);
