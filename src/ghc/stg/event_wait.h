/*
 * In the threaded runtime, a thread that sleeps or awaits I/O registers with a manager, and then
 * blocks on an MVar. This tells such waits from those for the program's own MVars.
 */
#pragma once

#include "ghc-perf/ghc/stg/memory.h"
#include "ghc-perf/results/profile/activity.h"

/*
 * THREAD is blocked on an MVar. Returns ACTIVITY_ON_DELAY, ACTIVITY_ON_IO or ACTIVITY_ON_MVAR.
 * Unless *IS_CERTAIN is set, a later look at the same wait may know better.
 */
enum activity stg_reason_for_mvar_wait(const struct stg_memory *memory, uint64_t thread,
                                       bool *is_certain);
/* Whether THREAD, which is in a foreign call, is a manager that awaits events for the others. */
bool stg_is_manager(const struct stg_memory *memory, uint64_t thread);
