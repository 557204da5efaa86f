/*
 * Unwinds native stacks, with libunwind. The input is a snapshot: a thread's registers and a copy
 * of the top of its stack, which either sampler can take. The output is a list of places in files.
 */
#pragma once

#include "ghc-perf/ghc/stg/stack.h"
#include "ghc-perf/linux/arch.h"
#include "ghc-perf/symbols/process.h"

enum { MOST_FRAMES = 512 };

struct snapshot {
    uint64_t registers[MOST_SAMPLED_REGISTERS]; /* in the order that linux/arch.h describes */
    struct span stack;                          /* the copy, which is borrowed */
    size_t below;  /* how many bytes under the stack pointer the copy starts */
    bool returned; /* The program counter is a return address. */
};

uint64_t snapshot_program_counter(const struct snapshot *snapshot);
/* Returns the address, in the thread, at which the copy of the stack starts. */
uint64_t snapshot_stack_address(const struct snapshot *snapshot);
/* Returns how many words the copy holds from the stack pointer on. */
size_t snapshot_depth(const struct snapshot *snapshot);
/*
 * Returns the thread as it would be after a return to the address in word DEPTH of its stack. This
 * assumes that a call pushes its return address, as it does where Haskell stacks can be walked.
 */
struct snapshot snapshot_after_return(const struct snapshot *snapshot, size_t depth);
/* Restores the frame pointer of such a snapshot, as if the callee had begun by pushing it. */
void snapshot_pop_frame_pointer(struct snapshot *returned);

/* Why unwinding stopped. */
enum stack_end {
    END_ROOT,      /* It reached the thread's first function. */
    END_NO_ENTRY,  /* The code has no unwinding information, as in Haskell, or it is broken. */
    END_TRUNCATED, /* The copy of the stack, or MOST_FRAMES, was not enough. */
};

struct native_stack {
    /* The leaf comes first. A caller's location lies within its call instruction. */
    struct location frames[MOST_FRAMES];
    size_t count;
    enum stack_end end;
    bool met_unmapped; /* The stack ended at an address where we know of no code. */
    /* Haskell's registers in the last frame; all zeroes unless arch_walks_haskell_stacks is set. */
    struct stg_registers stg;
};

/* STACK gets at least the leaf. No frame is ever guessed: it ends where the information does. */
void unwind(struct processes *processes, struct process *process, const struct snapshot *snapshot,
            struct native_stack *stack);
