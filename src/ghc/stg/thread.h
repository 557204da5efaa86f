/*
 * Finds the Haskell thread that an OS thread works for.
 *
 * BASE is a capability's BaseReg, and OS_THREAD is a pthread_t. The functions that find a thread
 * return its address, or 0 if there is no such thread.
 */
#pragma once

#include "ghc-perf/ghc/stg/memory.h"

/* Whether a thread's what_next says that it has been killed, or is complete. */
static inline bool stg_action_is_end(uint16_t action)
{
    enum { ACTION_KILLED = 3, ACTION_COMPLETE = 4 };
    return action == ACTION_KILLED || action == ACTION_COMPLETE;
}

/* Returns the word at OFFSET among the fields of THREAD, or 0 if THREAD is 0. */
uint64_t stg_thread_field(const struct stg_memory *memory, uint64_t thread, unsigned offset);
uint32_t stg_thread_id(const struct stg_memory *memory, uint64_t thread);
/* Returns the BaseReg of the capability that THREAD belongs to. */
uint64_t stg_base_of(const struct stg_memory *memory, uint64_t thread);
uint64_t stg_top_chunk(const struct stg_memory *memory, uint64_t thread);

/* Unless RUNNING is NULL, it gets the thread that OS_THREAD is running with that capability. */
bool stg_holds_capability(const struct stg_memory *memory, uint64_t base, uint64_t os_thread,
                          uint64_t *running);
/* Returns the pthread_t that holds the capability, or 0 in the runtime that has only one. */
uint64_t stg_capability_holder(const struct stg_memory *memory, uint64_t base);
/* Finds the thread that the capability is running. */
uint64_t stg_running_thread(const struct stg_memory *memory, uint64_t base);
/* Finds the thread whose safe foreign call OS_THREAD is making. */
uint64_t stg_calling_thread(const struct stg_memory *memory, uint64_t base, uint64_t os_thread);
/* Whether the safe foreign call of THREAD has returned, and waits for the capability. */
bool stg_is_returning(const struct stg_memory *memory, uint64_t base, uint64_t thread);
/*
 * Finds the thread that triggered a collection by running out of heap, among COUNT capabilities.
 * Returns 0 if more than one thread may have done so.
 */
uint64_t stg_triggering_thread(const struct stg_memory *memory, const uint64_t *bases,
                               size_t count);
