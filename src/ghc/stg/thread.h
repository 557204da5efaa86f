/* Which Haskell thread an OS thread works for. BASE is a capability's BaseReg. */
#pragma once

#include "ghc-perf/ghc/stg/memory.h"

/* OS_THREAD is a pthread_t. */
bool stg_holds_capability(const struct stg_memory *memory, uint64_t base, uint64_t os_thread);
/* The top chunk of the running thread's stack; 0 if none is running. */
uint64_t stg_running_stack(const struct stg_memory *memory, uint64_t base);
/* That of the thread whose safe foreign call OS_THREAD is making, or 0. */
uint64_t stg_calling_stack(const struct stg_memory *memory, uint64_t base, uint64_t os_thread);
/* That of the thread which ran out of heap; 0 unless exactly one can have been that. */
uint64_t stg_starved_stack(const struct stg_memory *memory, const uint64_t *bases, size_t count);
