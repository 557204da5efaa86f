/*
 * The numbers that a walk of the Haskell stack or heap must know about one version and way of GHC's
 * runtime, on x86-64. STG is the abstract machine that this runtime implements.
 *
 * The terms are the runtime's own. A thread is a Haskell thread (a TSO), and its stack is a list of
 * chunks, each a heap object. A capability is the right to run Haskell code, and BaseReg points at
 * its table of registers. A task is an OS thread, and an InCall records a task's call into Haskell.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "ghc-perf/results/heap_profile.h"

/* How an object or a frame is laid out; see closure.h. */
enum stg_shape {
    SHAPE_NONE,
    SHAPE_FIELDS, /* Pointers and then other words, whose counts are in its info table. */
    SHAPE_THUNK,
    SHAPE_SELECTOR,
    SHAPE_PARTIAL_APPLICATION,
    SHAPE_APPLICATION,
    SHAPE_FROZEN_STACK, /* A computation that an exception interrupted. */
    SHAPE_CONTINUATION,
    SHAPE_BYTES,
    SHAPE_ARRAY,
    SHAPE_SMALL_ARRAY,
    SHAPE_BYTECODE,
    SHAPE_WEAK,
    SHAPE_THREAD,
    SHAPE_STACK,
    SHAPE_TRANSACTION_LOG,
    /*
     * A CAF is a top-level thunk.
     * It lies in static data, and once evaluated points at its value.
     */
    SHAPE_CAF,
    SHAPE_EVALUATED_CAF,
    SHAPE_SMALL_FRAME,
    SHAPE_LARGE_FRAME,
    SHAPE_FUNCTION_FRAME,
    SHAPE_BYTECODE_FRAME,
};

struct stg_closure_type {
    enum stg_shape shape;
    enum heap_kind kind;
    const char *name; /* That of its class, unless its constructor or its code names that. */
    bool has_code;    /* It was compiled from Haskell, and may refer to static closures. */
};

/* The closure types that info tables hold. */
struct stg_types {
    /* The return frames of bytecode, of compiled code, and of a function that must be retried. */
    uint32_t ret_bco, ret_small, ret_big, ret_fun;
    /* The frames that the runtime pushes for its own purposes. */
    uint32_t update, catch, underflow, stop, atomically, catch_retry, catch_stm;
    uint32_t annotation; /* This is 0 in versions that have no annotation frames. */
    /* Heap objects: the range of the functions' types, a thread, and a chunk of a stack. */
    uint32_t function_first, function_last, thread, stack;
    /* Top-level bindings. The other types from function_first up to these are nested closures. */
    uint32_t static_function, static_thunk;
    /* The range of the constructors' types, an IORef, and the two kinds of indirection. */
    uint32_t constructor_first, constructor_last, variable, dirty_variable, indirection, black_hole;
    uint32_t selector; /* A thunk that only picks a field out of a constructor. */
};

/* Offsets and sizes, in bytes. */
struct stg_offsets {
    /* The fields of a chunk, from the end of its header. */
    unsigned stack_size, stack_pointer, stack_frames;
    unsigned stack_reserve; /* The room between the start of a chunk's frames and SpLim. */
    /* The fields of a thread, from the end of its header. THREAD_LABEL is 0 if there is none. */
    unsigned thread_next, thread_stack, thread_action, thread_blockage, thread_id, thread_bound,
        thread_capability, thread_label;
    unsigned thread_size; /* That of all its fields. */
    /* How far before its end a generation keeps its threads during a GC. */
    unsigned generation_old_threads;
    unsigned bco_bitmap;         /* A bytecode object's bitmap, from the end of its header. */
    unsigned base_in_capability; /* BaseReg, from the start of its capability. */
    /* The fields of a capability, from BaseReg. */
    unsigned current_thread, stop_reason, running_task, run_queue, run_queue_length,
        suspended_calls, capability_number;
    unsigned nursery, haskell_block,
        native_block; /* The last two are open for Haskell and for C. */
    /*
     * Its open block for pinned objects, and its count of all that it has allocated. Patch releases
     * have moved these on by a word or two, so they are the least offsets, and nursery.c searches.
     */
    unsigned pinned_block, allocated_words;
    /* The fields of an InCall. */
    unsigned call_thread, call_task, call_next;
};

struct stg_layout {
    struct stg_types types;
    struct stg_offsets at;
    /* A pinned block is not the nursery's. For each, one of that is opened for C code instead. */
    bool keeps_pinned_blocks_apart;
    unsigned header; /* The size of a heap object's header, or 0 if the layout is unknown. */
};

/* VERSION is such as "9.6.6". If it is NULL or an unknown version, the layout is all zeroes. */
struct stg_layout stg_layout_of(const char *version, bool profiling);
/* The numbers are the same in all known versions. An unknown one has SHAPE_NONE. */
const struct stg_closure_type *stg_closure_type_numbered(uint64_t number);
