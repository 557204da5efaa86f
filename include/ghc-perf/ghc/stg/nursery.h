/*
 * Follows allocation through the nurseries and the large objects, which storage.h describes. BASE
 * is a capability's BaseReg, YOUNGEST is that generation, and a block is named by the address of
 * its descriptor. To open a block is to begin filling it, which first sets its `free` field.
 */
#pragma once

#include "ghc-perf/base/span.h"
#include "ghc-perf/ghc/stg/storage.h"

/* The runtime's array of nurseries. With +RTS -n there are more than there are capabilities. */
struct stg_nurseries {
    uint64_t address;
    size_t count;
};

/* The BaseReg of each capability, by its number. It is 0 for one that has not been seen. */
struct stg_capabilities {
    uint64_t *items;
    size_t count, capacity;
    size_t seen;
};

/* The count is 0 if they cannot be found. */
struct stg_nurseries stg_all_nurseries(const struct stg_memory *memory, uint64_t youngest,
                                       uint64_t base);
/*
 * Call it when the capability has just been given a nursery. The count is 0 unless that was at the
 * start of the program or the end of a collection, when all nurseries are empty.
 */
struct stg_nurseries stg_empty_nurseries(const struct stg_memory *memory, uint64_t youngest,
                                         uint64_t base);
/* Returns the first block of the nursery that the capability has now. */
uint64_t stg_first_block_of(const struct stg_memory *memory, uint64_t base);
/* The result is all zeroes if it cannot be read. */
struct stg_nursery stg_nursery_at(const struct stg_memory *memory, struct stg_nurseries nurseries,
                                  size_t index);
/*
 * Returns the offset from any BaseReg of the count of words that its capability has allocated. The
 * result is 0 until some capability has allocated, and now and then after that.
 */
unsigned stg_find_allocation_count(const struct stg_memory *memory,
                                   const struct stg_capabilities *capabilities);
/*
 * Adds the one at BASE, and those that the threads show, up to a count of MOST. Of the youngest and
 * the oldest generation it reads up to DEPTH threads each, beginning with those that came last.
 * Returns how many it read in all.
 */
size_t stg_add_capabilities(const struct stg_memory *memory, uint64_t youngest, uint64_t base,
                            size_t most, size_t depth, struct stg_capabilities *capabilities);
/*
 * Returns the block that is opened *STEPS blocks after BLOCK. If the nursery ends before it, the
 * result is 0, and *STEPS is the number that were left at its end.
 */
uint64_t stg_block_after(const struct stg_memory *memory, uint64_t block, uint64_t *steps);
uint64_t stg_block_before(const struct stg_memory *memory, uint64_t block);
/* What was closed as a block was opened. */
struct stg_opening {
    uint64_t bytes; /* How full the block was that the allocating code had no more room in. */
    /*
     * The opened block is left empty for unpinned arrays, as the code wanted a pinned one. The last
     * block for those, which is closed too, had so many bytes.
     */
    bool is_for_others;
    uint64_t others_bytes;
    /*
     * For code that wants more than a block at once, the scheduler adds a group to the nursery. The
     * groups that it has added just before the opened block have so many bytes.
     */
    uint64_t added_bytes;
};

/*
 * Call it when the capability has just opened BLOCK. BASE may be 0 if that is not known. EARLIER is
 * what came before BLOCK at some time before it was reached.
 */
struct stg_opening stg_opening_of(const struct stg_memory *memory, uint64_t base, uint64_t block,
                                  uint64_t earlier);
/* Returns the bytes in use in the block or group at BLOCK, or 0 if there is none. */
uint64_t stg_block_bytes(const struct stg_memory *memory, uint64_t block);
/*
 * Returns the address of the instruction that follows the counting of a new large object, or 0 if
 * the runtime's code is not as expected. CODE is at ADDRESS, and has all of the runtime's.
 */
uint64_t stg_find_large_counting(struct span code, uint64_t address);
/*
 * Call it when the runtime has just counted a new large object. Returns its size in bytes, which is
 * sought among the COUNT values of the thread's REGISTERS; or 0 if none of them fits.
 */
uint64_t stg_new_large_bytes(const struct stg_memory *memory, uint64_t youngest,
                             const uint64_t *registers, size_t count);
