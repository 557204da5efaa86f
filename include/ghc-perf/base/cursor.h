/*
 * Reads binary data within its bounds. A read past the end gives zeroes and sets the cursor's
 * overrun flag, which stays set, so a parser may read a whole record and check once.
 */
#pragma once

#include <stdint.h>

#include "ghc-perf/base/span.h"

struct cursor {
    struct span rest;
    bool overrun;
};

static inline struct span cursor_bytes(struct cursor *cursor, uint64_t count)
{
    cursor->overrun = cursor->overrun || count > cursor->rest.length;
    struct span bytes = span_head(cursor->rest, cursor->overrun ? 0 : count);
    cursor->rest = span_skip(cursor->rest, bytes.length);
    return bytes;
}

/* Reads a number of SIZE bytes, at most 8. Both of our architectures are little-endian. */
static inline uint64_t cursor_number(struct cursor *cursor, size_t size)
{
    uint64_t value = 0;
    struct span bytes = cursor_bytes(cursor, size);
    if (bytes.length)
        memcpy(&value, bytes.data, size);
    return value;
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    return (uint32_t)cursor_number(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    return cursor_number(cursor, 8);
}
