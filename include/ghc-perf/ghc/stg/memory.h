/*
 * Reads the heap and the info tables of a Haskell process from outside. The process may be changing
 * them, so nothing that is read is trusted.
 *
 * Every heap object and stack frame starts with the address of some code. The info table lies just
 * before that code, and gives the type and the layout of the object or frame.
 */
#pragma once

#include <stddef.h>

#include "ghc-perf/ghc/stg/layout.h"

/* What one info table says. */
struct stg_info {
    uint64_t address; /* The address of the code that follows the table. */
    uint32_t type;    /* The closure type, or 0 if there is no table there. */
    uint32_t words;   /* The size of the frame, if the table alone gives it, and otherwise 0. */
};

/* The bottom chunk of a deep stack, which takes long to find. */
struct stg_bottom {
    uint32_t thread_id;
    uint64_t chunk;
};

enum { STG_CACHED_INFOS = 2048, STG_CACHED_BOTTOMS = 64 };

/* All zeroes is the empty cache. */
struct stg_cache {
    struct stg_info infos[STG_CACHED_INFOS];
    uint64_t delay_handler; /* The code of the handler that threadDelay waits under, or 0. */
    struct stg_bottom bottoms[STG_CACHED_BOTTOMS];
};

/* The caller's means of reaching one process. */
struct stg_memory {
    struct stg_layout layout;
    /* Reads all SIZE bytes at ADDRESS, or returns false. */
    bool (*read)(void *data, uint64_t address, void *bytes, size_t size);
    bool (*is_code)(void *data, uint64_t address);
    void *data;              /* The first argument of both functions. */
    struct stg_cache *cache; /* The caller owns it, and must empty it when the code changes. */
};

/* Returns the word at ADDRESS, or 0 if it cannot be read. */
uint64_t stg_word(const struct stg_memory *memory, uint64_t address);
/* Reads the info table of the code at ADDRESS. */
struct stg_info stg_info_at(const struct stg_memory *memory, uint64_t address);
/*
 * Reads the info table of the heap object that POINTER, which may be tagged, points at. *OBJECT
 * gets the object's address, which is the new one if the collector has just moved it.
 */
struct stg_info stg_object(const struct stg_memory *memory, uint64_t pointer, uint64_t *object);
