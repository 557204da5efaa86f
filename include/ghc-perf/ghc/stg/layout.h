/* All that a walk of the Haskell stack must know of a GHC version and way, on x86-64. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct stg_types {
    uint32_t ret_bco, ret_small, ret_big, ret_fun;
    uint32_t update, catch, underflow, stop, atomically, catch_retry, catch_stm;
    uint32_t annotation; /* 0 where there is none */
    uint32_t function_first, function_last, thread, stack;
};

/* In bytes. */
struct stg_offsets {
    /* In a heap object, from the end of its header. */
    unsigned stack_size, stack_pointer, stack_frames, stack_reserve, thread_stack, bco_bitmap;
    unsigned base_in_capability;
    /* From BaseReg. */
    unsigned current_thread, stop_reason, running_task, run_queue, run_queue_length,
        suspended_calls;
    unsigned call_thread, call_task, call_next; /* in an InCall */
};

struct stg_layout {
    struct stg_types types;
    struct stg_offsets at;
    unsigned header; /* the size of a heap object's header; 0 if the layout is unknown */
};

/* VERSION is such as "9.6.6", or NULL. */
struct stg_layout stg_layout_of(const char *version, bool profiling);
