/*
 * The structures with which GHC's runtime manages its heap, from rts/storage/Block.h and GC.h. They
 * are the same in every version of the table in layout.c.
 *
 * The heap is made of megablocks, and those of blocks. A megablock starts with a descriptor for
 * each of its blocks. Neighbouring blocks may form a group, which the descriptor of the first
 * describes. The nursery is the chain of blocks in which new objects are made; each capability
 * fills one of its own. A large object has a group to itself, and never enters the nursery.
 */
#pragma once

#include "ghc-perf/ghc/stg/memory.h"

enum {
    STG_WORD = 8,
    STG_TAG_MASK = 7, /* The low bits of a pointer, which are no part of the address. */
    STG_BLOCK_SIZE = 1 << 12,
    STG_BLOCK_WORDS = STG_BLOCK_SIZE / STG_WORD,
    STG_MEGABLOCK_SIZE = 1 << 20,
    STG_MEGABLOCK_BLOCKS = STG_MEGABLOCK_SIZE / STG_BLOCK_SIZE,
    STG_FIRST_BLOCK = 4, /* The descriptors themselves fill the blocks before this one. */
    STG_MOST_GENERATIONS = 16,
};

/* The runtime puts its heap here unless something else is in the way. */
#define STG_USUAL_HEAP UINT64_C(0x4200000000)

enum stg_block_flags {
    STG_BLOCK_EVACUATED = 1, /* After a major collection, this marks the groups of live objects. */
    STG_BLOCK_LARGE = 2,
    STG_BLOCK_PINNED = 4,
    STG_BLOCK_SWEPT = 256, /* With +RTS -w, its dead objects have been left among the live. */
    STG_BLOCK_COMPACT = 512,
    STG_BLOCK_NONMOVING = 1024,
};

/* A block's descriptor. LINK and BACK point at other descriptors. */
struct stg_block {
    uint64_t start;
    uint64_t free; /* The first byte that is not in use. All its bits are set in a free group. */
    uint64_t link, back;
    uint64_t generation;
    uint16_t generation_number, destination_number, node, flags;
    uint32_t blocks; /* The size of the group. */
    uint32_t padding[3];
};

/* The first fields of a generation. */
struct stg_generation {
    uint32_t number;
    uint64_t blocks, block_count, words;
    uint64_t large_objects, large_blocks, large_words;
    uint64_t new_large_words; /* The youngest counts them here, from one collection to the next. */
    uint64_t compact_objects, compact_blocks, imported_objects, imported_blocks;
    /* It is collected when it has more blocks than this. Every major collection sets this anew. */
    uint64_t most_blocks;
    uint64_t threads, weak_pointers;
    uint64_t next; /* The next older generation. The oldest points at itself. */
    uint32_t collections;
};

struct stg_nursery {
    uint64_t first_block; /* The address of its descriptor. */
    uint64_t block_count;
};

/* The sums over all generations. */
struct stg_generations {
    size_t count;
    uint64_t oldest;      /* Its address. */
    uint64_t collections; /* Of any generation, since the program began. */
    uint64_t bytes; /* The collector's own blocks hold a little more, which is not counted here. */
    bool is_threaded;
};

/* Returns the address of the descriptor of the block that holds ADDRESS. */
uint64_t stg_descriptor_of(uint64_t address);
/* Reads the DESCRIPTOR at that address. Returns false if it is none. */
bool stg_read_block(const struct stg_memory *memory, uint64_t descriptor, struct stg_block *block);
/* Returns the youngest generation if the memory from START to END is a part of the heap; or 0. */
uint64_t stg_find_generations(const struct stg_memory *memory, uint64_t start, uint64_t end);
/* YOUNGEST is that generation. The count is 0 if the generations cannot be read. */
struct stg_generations stg_read_generations(const struct stg_memory *memory, uint64_t youngest);
/* Returns the size of all threads' stacks. The runtime must not be the profiling one. */
uint64_t stg_stack_bytes(const struct stg_memory *memory, uint64_t youngest);
/* These return the address of any one thread, and its capability's BaseReg; 0 if there is none. */
uint64_t stg_any_thread(const struct stg_memory *memory, uint64_t youngest);
uint64_t stg_any_capability(const struct stg_memory *memory, uint64_t youngest);
