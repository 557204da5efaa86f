/*
 * Walks a Haskell thread's own stack. A chain of frames counts only if it ends exactly where its
 * chunk of the stack does, so a wrong start or a stack in flux gives nothing rather than a guess.
 */
#pragma once

#include "ghc-perf/ghc/stg/memory.h"

enum { MOST_STG_FRAMES = 256 };

/* Sp, SpLim and BaseReg: rbp, r15 and r13 while Haskell code runs. */
struct stg_registers {
    uint64_t pointer, limit, base;
};

enum stg_end { STG_FAILED, STG_WHOLE, STG_CAPPED };

struct stg_stack {
    enum stg_end end;
    size_t count;
    uint64_t frames[MOST_STG_FRAMES]; /* addresses of code, from the top, with repeats collapsed */
};

/* OS_THREAD is the pthread_t. Frames that only update, catch or link are left out, unless PLUMBING.
 */
void stg_walk(const struct stg_memory *memory, struct stg_registers registers, uint64_t os_thread,
              bool plumbing, struct stg_stack *stack);
/* Walks the thread that ran out of heap, given the BaseReg of each capability. */
void stg_walk_trigger(const struct stg_memory *memory, const uint64_t *bases, size_t count,
                      bool plumbing, struct stg_stack *stack);
