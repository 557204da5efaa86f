/* Chooses the threads that are asked to stop for a sample at each tick. */
#pragma once

#include "sampling/ptrace/threads.h"

/* Asks the threads that are running to stop, for the tick that was DUE at that time. */
void tick_begin(struct traced_threads *threads, double due);
