/* Native stacks, by libunwind, from a thread's registers and a copy of the top of its stack. */
#pragma once

#include "ghc-perf/ghc/stg/stack.h"
#include "ghc-perf/symbols/process.h"

enum { MOST_REGISTERS = 33, MOST_FRAMES = 512 };

/* The registers that unwinding needs, as a mask for sample_regs_user; a snapshot holds them in that
 * order. */
extern const uint64_t unwind_register_mask;

struct snapshot {
    uint64_t registers[MOST_REGISTERS];
    struct span stack;
    size_t below;  /* how far under the stack pointer that copy starts */
    bool returned; /* the program counter is a return address */
};

uint64_t snapshot_program_counter(const struct snapshot *snapshot);
/* How many words of the stack it holds. */
size_t snapshot_depth(const struct snapshot *snapshot);
/* The thread as it would be on x86-64 after a return to the address in its word DEPTH. */
struct snapshot snapshot_after_return(const struct snapshot *snapshot, size_t depth);
/* For such a snapshot: as if the callee had begun by pushing rbp. */
void snapshot_pop_frame_pointer(struct snapshot *returned);

enum stack_end {
    END_ROOT,     /* the thread's first function */
    END_NO_ENTRY, /* code with no unwinding information, such as Haskell's; or broken information */
    END_TRUNCATED, /* the copy of the stack, or MOST_FRAMES, was not enough */
};

struct native_stack {
    struct location frames[MOST_FRAMES]; /* from the leaf; a caller's is within its call */
    size_t count;
    enum stack_end end;
    bool met_unmapped;        /* it ended at an address where we know of no code */
    struct stg_registers stg; /* on x86-64, as they are in the last frame */
};

/* No frame is ever guessed: it stops where the information does. */
void unwind(struct processes *processes, struct process *process, const struct snapshot *snapshot,
            struct native_stack *stack);
void unwind_cache_drop(struct process *process);
