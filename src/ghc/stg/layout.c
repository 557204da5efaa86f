#include "ghc-perf/ghc/stg/layout.h"

#include <stddef.h>

#include "ghc-perf/base/compiler.h"
#include "ghc-perf/ghc/binary/release.h"

/* These come from GHC's rts/storage/ClosureTypes.h. */
#define TYPES_SINCE_8_10                                                                           \
    .ret_bco = 29, .ret_small = 30, .ret_big = 31, .ret_fun = 32, .update = 33, .catch = 34,       \
    .underflow = 35, .stop = 36, .atomically = 55, .catch_retry = 56, .catch_stm = 57,             \
    .function_first = 8, .function_last = 14, .thread = 52, .stack = 53, .static_function = 14,    \
    .static_thunk = 21, .constructor_first = 1, .constructor_last = 7, .variable = 47,             \
    .dirty_variable = 48, .indirection = 27, .black_hole = 38, .selector = 22

/* So does this. Later versions have only added to its end. */
static const struct stg_closure_type types_since_8_10[] = {
    [1 ... 7] = {SHAPE_FIELDS, HEAP_CONSTRUCTOR, "constructor"},
    [8 ... 14] = {SHAPE_FIELDS, HEAP_FUNCTION, "function", true},
    [15 ... 20] = {SHAPE_THUNK, HEAP_THUNK, "thunk", true},
    [21] = {SHAPE_CAF, HEAP_THUNK, "thunk", true},
    [22] = {SHAPE_SELECTOR, HEAP_THUNK, "selector thunk"},
    [23] = {SHAPE_BYTECODE, HEAP_OTHER, "bytecode"},
    [24] = {SHAPE_APPLICATION, HEAP_THUNK, "thunk"},
    [25] = {SHAPE_PARTIAL_APPLICATION, HEAP_FUNCTION, "partial application"},
    [26] = {SHAPE_FROZEN_STACK, HEAP_THUNK, "interrupted thunk"},
    [27] = {SHAPE_FIELDS, HEAP_OTHER, "indirection"},
    [28] = {SHAPE_EVALUATED_CAF, HEAP_OTHER, "CAF"},
    [29] = {SHAPE_BYTECODE_FRAME, HEAP_STACK, "frame of bytecode"},
    [30] = {SHAPE_SMALL_FRAME, HEAP_STACK, "frame", true},
    [31] = {SHAPE_LARGE_FRAME, HEAP_STACK, "frame", true},
    [32] = {SHAPE_FUNCTION_FRAME, HEAP_STACK, "frame"},
    [33] = {SHAPE_SMALL_FRAME, HEAP_STACK, "update frame"},
    [34] = {SHAPE_SMALL_FRAME, HEAP_STACK, "exception handler"},
    [35 ... 36] = {SHAPE_SMALL_FRAME, HEAP_STACK, "end of stack"},
    [37] = {SHAPE_FIELDS, HEAP_OTHER, "runtime object"},
    [38] = {SHAPE_FIELDS, HEAP_THUNK, "thunk under evaluation"},
    [39 ... 40] = {SHAPE_FIELDS, HEAP_OTHER, "MVar"},
    [41] = {SHAPE_FIELDS, HEAP_OTHER, "TVar"},
    [42] = {SHAPE_BYTES, HEAP_ARRAY, "ByteArray"},
    [43 ... 46] = {SHAPE_ARRAY, HEAP_ARRAY, "Array"},
    [47 ... 48] = {SHAPE_FIELDS, HEAP_OTHER, "IORef"},
    [49] = {SHAPE_WEAK, HEAP_OTHER, "weak pointer"},
    [50 ... 51] = {SHAPE_FIELDS, HEAP_OTHER, "runtime object"},
    [52] = {SHAPE_THREAD, HEAP_OTHER, "thread"},
    [53] = {SHAPE_STACK, HEAP_STACK, "stack"},
    [54] = {SHAPE_TRANSACTION_LOG, HEAP_OTHER, "STM log"},
    [55 ... 57] = {SHAPE_SMALL_FRAME, HEAP_STACK, "STM frame"},
    [59 ... 62] = {SHAPE_SMALL_ARRAY, HEAP_ARRAY, "SmallArray"},
    [64] = {SHAPE_CONTINUATION, HEAP_FUNCTION, "continuation"},
    [65] = {SHAPE_SMALL_FRAME, HEAP_STACK, "annotation"},
};

/*
 * These come from GHC's DerivedConstants.h, rts/Constants.h, rts/storage/Closures.h,
 * rts/storage/TSO.h, rts/storage/GC.h, rts/Capability.h and rts/Task.h.
 */
#define OFFSETS_SINCE_8_10                                                                         \
    .stack_size = 0, .stack_pointer = 8, .stack_frames = 16, .stack_reserve = 21 * 8,              \
    .thread_next = 8, .thread_stack = 16, .thread_action = 24, .generation_old_threads = 16,       \
    .bco_bitmap = 32, .current_thread = 872, .stop_reason = 912, .running_task = 928,              \
    .run_queue = 952, .run_queue_length = 968, .suspended_calls = 976, .base_in_capability = 24,   \
    .call_thread = 8, .call_task = 40, .call_next = 64, .capability_number = 920, .nursery = 880,  \
    .haskell_block = 888, .native_block = 896, .pinned_block = 1120, .allocated_words = 1160
#define THREAD_SINCE_8_10                                                                          \
    .thread_blockage = 26, .thread_id = 40, .thread_bound = 56, .thread_capability = 64
#define THREAD_SINCE_9_6 THREAD_SINCE_8_10, .thread_label = 80, .thread_size = 120
#define THREAD_SINCE_9_10                                                                          \
    .thread_blockage = 32, .thread_id = 48, .thread_bound = 64, .thread_capability = 72,           \
    .thread_label = 88, .thread_size = 128

/* The profiling runtime adds two words to the header of each heap object. */
enum { HEADER_SIZE = 8, PROFILING_HEADER_SIZE = 24 };

/* A version number is 100 * major + minor. An odd one is a development branch of GHC. */
static const struct {
    unsigned first, last; /* The range of version numbers that have this layout. */
    struct stg_types types;
    struct stg_offsets at;
} layouts[] = {
    {810, 904, {TYPES_SINCE_8_10}, {OFFSETS_SINCE_8_10, THREAD_SINCE_8_10, .thread_size = 112}},
    {905, 908, {TYPES_SINCE_8_10}, {OFFSETS_SINCE_8_10, THREAD_SINCE_9_6}},
    {909, 912, {TYPES_SINCE_8_10}, {OFFSETS_SINCE_8_10, THREAD_SINCE_9_10}},
    {913, 915, {TYPES_SINCE_8_10, .annotation = 65}, {OFFSETS_SINCE_8_10, THREAD_SINCE_9_10}},
};

enum { PINNED_BLOCKS_APART_SINCE = 901 };

struct stg_layout stg_layout_of(const char *version, bool profiling)
{
    unsigned number = ghc_release_of(version);
    unsigned header = profiling ? PROFILING_HEADER_SIZE : HEADER_SIZE;
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (number >= layouts[i].first && number <= layouts[i].last)
            return (struct stg_layout){.types = layouts[i].types,
                                       .at = layouts[i].at,
                                       .keeps_pinned_blocks_apart =
                                           number >= PINNED_BLOCKS_APART_SINCE,
                                       .header = header};
    return (struct stg_layout){0};
}

const struct stg_closure_type *stg_closure_type_numbered(uint64_t number)
{
    return &types_since_8_10[number < COUNT_OF(types_since_8_10) ? number : 0];
}
