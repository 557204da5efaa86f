/* Native stacks, by libunwind, from a thread's registers and a copy of the top of its stack. */
#pragma once

#include "ghc-perf/profile/process.h"

enum { MOST_REGISTERS = 33, MOST_FRAMES = 512 };

/* The registers that unwinding needs, as a mask for sample_regs_user; a snapshot holds them in that
 * order. */
extern const uint64_t unwind_register_mask;

struct snapshot {
    uint64_t registers[MOST_REGISTERS];
    struct span stack; /* from the stack pointer */
};

enum stack_end {
    END_ROOT,     /* the thread's first function */
    END_NO_ENTRY, /* code with no unwinding information, such as Haskell's; or broken information */
    END_TRUNCATED, /* the copy of the stack, or MOST_FRAMES, was not enough */
};

struct native_stack {
    struct location frames[MOST_FRAMES]; /* from the leaf; a caller's is within its call */
    size_t count;
    enum stack_end end;
};

/* No frame is ever guessed: it stops where the information does. */
void unwind(struct processes *processes, struct process *process, const struct snapshot *snapshot,
            struct native_stack *stack);
void unwind_cache_drop(struct process *process);
