/*
 * The sizes of heap objects, and where their pointers are. An object's closure type gives its
 * shape. These functions work on a copy of the object, and trust nothing in it. The profiling
 * runtime has longer headers, which they do not know.
 */
#pragma once

#include "ghc-perf/ghc/stg/storage.h"

/* What an info table says about the objects or the frames that have it. */
struct stg_table {
    uint32_t type_number;
    const struct stg_closure_type *type; /* Its shape is SHAPE_NONE if there is no such table. */
    uint64_t layout;     /* The counts of pointers and other words, or else a frame's bitmap. */
    uint64_t references; /* The static closure that lists what its code needs (its SRT), or 0. */
};

/* A range of an object's words, counted from its header. */
struct stg_range {
    uint64_t first, end;
};

/* The word of a weak pointer that has its key. Its value and its finalizer follow. */
enum { STG_WEAK_KEY = 2 };

struct stg_parts {
    uint64_t words; /* Its size. It is 0 if the object is damaged, or runs past its room. */
    struct stg_range pointers;
    /* Words that count as pointers only if they lead to an object. */
    struct stg_range mixed;
    struct stg_range frames;
};

/* What all the objects of one process have in common. */
struct stg_runtime {
    const struct stg_layout *layout;
    bool is_threaded;
};

/* Reads the info table of the code at ADDRESS. */
struct stg_table stg_table_at(const struct stg_memory *memory, uint64_t address);
/* Whether all objects with this table have the same parts, so that stg_parts_of reads none. */
bool stg_has_fixed_parts(const struct stg_table *table);
/* OBJECT is a copy of the object at ADDRESS, with ROOM words that may be read. */
struct stg_parts stg_parts_of(struct stg_runtime runtime, const struct stg_table *table,
                              const uint64_t *object, uint64_t room, uint64_t address);
/* Returns the name of the constructor whose code is at ADDRESS, without its package; or NULL. */
char *stg_constructor_name(const struct stg_memory *memory, uint64_t address);

struct stg_thread_state {
    uint64_t id;
    bool is_bound, is_blocked, has_ended;
};

/* THREAD is a whole copy of one. */
struct stg_thread_state stg_thread_state_of(const struct stg_layout *layout,
                                            const uint64_t *thread);

/*
 * A frame of a stack. The words after its first are pointers where its bitmap has a 0. Other words
 * may be stale pointers.
 */
struct stg_frame {
    uint64_t words; /* Its size. It is 0 if the frame is damaged, or runs past its room. */
    bool is_mixed;  /* It has no bitmap. Its words are as those of stg_parts.mixed. */
    uint64_t small_bitmap;
    uint64_t large_bitmap; /* The address of the words of one, or 0. */
};

/*
 * FRAME is a copy of one whose code is at ADDRESS, with ROOM words that may be read. If it is a
 * frame of bytecode, BYTECODE_WORDS is what stg_bytecode_frame_words gives.
 */
struct stg_frame stg_frame_of(const struct stg_memory *memory, const struct stg_table *table,
                              uint64_t address, const uint64_t *frame, uint64_t room,
                              uint64_t bytecode_words);
/* OBJECT is a whole copy of a bytecode object. Returns the size of the frames that return to it. */
uint64_t stg_bytecode_frame_words(const uint64_t *object);
/* Whether the frame's word INDEX, from 1, is a pointer. */
bool stg_frame_has_pointer(const struct stg_memory *memory, const struct stg_frame *frame,
                           uint64_t index);
