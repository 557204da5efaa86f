/*
 * Walks the stack of a Haskell thread, which is apart from the C stack and lies in the heap.
 *
 * A chain of frames counts only if it ends exactly where its chunk of the stack does. A wrong
 * start, or a stack that is changing, therefore gives nothing rather than a guess. layout.h
 * defines the terms.
 */
#pragma once

#include "ghc-perf/ghc/stg/memory.h"

/* Of a deeper stack, a walk gives this many frames from its top, and some from its bottom. */
enum {
    MOST_TOP_FRAMES = 256,
    MOST_ROOT_FRAMES = 256,
    MOST_STG_FRAMES = MOST_TOP_FRAMES + MOST_ROOT_FRAMES
};

/* The STG registers Sp, SpLim and BaseReg. While Haskell code runs, they are rbp, r15 and r13. */
struct stg_registers {
    uint64_t pointer, limit, base;
};

enum stg_end {
    STG_FAILED, /* No valid chain was found, and there are no frames. */
    STG_WHOLE,  /* The walk reached the bottom of the stack. */
    STG_CAPPED, /* The walk stopped at a limit on depth, so frames are missing at the cut. */
};

struct stg_stack {
    enum stg_end end;
    uint32_t thread_id; /* That of the thread whose stack it is, or 0 if that is not known. */
    size_t count;
    size_t cut; /* For STG_CAPPED, how many of the frames lie above the missing ones. */
    /*
     * A long chain of thunks is evaluated far from the code that built it. If the chain's frames
     * all hold closures of one piece of code, that is listed among them, and this is its index;
     * else 0.
     */
    size_t builder;
    /* The addresses of the frames' code, from the top of the stack, with repeats collapsed. */
    uint64_t frames[MOST_STG_FRAMES];
};

/*
 * Walks the Haskell thread that an OS thread is running, or making a foreign call for. OS_THREAD is
 * its pthread_t. The frames that only update a thunk, catch an exception or link chunks are left
 * out, unless ALL_FRAMES is set.
 */
void stg_walk(const struct stg_memory *memory, struct stg_registers registers, uint64_t os_thread,
              bool all_frames, struct stg_stack *stack);
/* Walks the THREAD at that address, which is not running. */
void stg_walk_thread(const struct stg_memory *memory, uint64_t thread, bool all_frames,
                     struct stg_stack *stack);
/*
 * Walks the thread that triggered the present collection by running out of heap. BASES holds the
 * BaseReg of each capability.
 */
void stg_walk_trigger(const struct stg_memory *memory, const uint64_t *bases, size_t count,
                      bool all_frames, struct stg_stack *stack);
/*
 * A thunk that finds no room in the heap pushes a frame of the runtime's, which enters it again. If
 * the frame at POINTER is that one, this returns the thunk's code; or else 0. CLOSURE is R1.
 */
uint64_t stg_retried_thunk(const struct stg_memory *memory, uint64_t pointer, uint64_t closure);
