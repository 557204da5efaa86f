/* A stack is a list of chunks. Each but the last ends with an underflow frame, which leads on. */
#pragma once

#include "ghc-perf/ghc/stg/memory.h"

struct chunk {
    uint64_t start, end; /* The bounds of the room for frames. The stack grows down from END. */
    uint64_t pointer;    /* The stack pointer, as the runtime last saved it. */
};

/* Reads the bounds of the chunk that POINTER points at. Returns false if it is no chunk. */
bool stg_find_chunk(const struct stg_memory *memory, uint64_t pointer, struct chunk *chunk);
/* Moves *CHUNK, which is one of the thread with that ID, to the bottom one of its stack. */
bool stg_find_bottom_chunk(const struct stg_memory *memory, uint32_t thread_id,
                           struct chunk *chunk);
