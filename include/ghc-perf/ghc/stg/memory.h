/* The heap and info tables of a Haskell process, read from outside. Nothing in them is trusted. */
#pragma once

#include <stddef.h>

#include "ghc-perf/ghc/stg/layout.h"

struct stg_info {
    uint64_t address; /* of the code that follows the table */
    uint32_t type;    /* 0 if there is no table there */
    uint32_t words;   /* of a frame whose table alone gives its size; else 0 */
};

enum { STG_CACHE_SIZE = 2048 };

struct stg_memory {
    struct stg_layout layout;
    /* Both are given DATA. READ reads all of SIZE, or fails. */
    bool (*read)(void *data, uint64_t address, void *bytes, size_t size);
    bool (*is_code)(void *data, uint64_t address);
    void *data;
    struct stg_info *cache; /* STG_CACHE_SIZE of them, to be zeroed when the code changes */
};

/* 0 if it cannot be read. */
uint64_t stg_word(const struct stg_memory *memory, uint64_t address);
struct stg_info stg_info_at(const struct stg_memory *memory, uint64_t address);
/* The table of the object that POINTER means, and in *OBJECT where the collector has moved it. */
struct stg_info stg_object(const struct stg_memory *memory, uint64_t pointer, uint64_t *object);
