/*
 * Adds source files and lines to a profile. They come from DWARF, which is too slow to read while
 * the program runs, so only the address of each leaf is noted until sampling is over.
 */
#pragma once

#include "ghc-perf/results/profile/profile.h"
#include "ghc-perf/symbols/naming.h"

/* All zeroes is the empty table. */
struct leaves {
    struct tally weights;   /* Self weight by instruction. */
    struct tally in_stacks; /* The same weight, by instruction and stack. */
};

void leaves_deinit(struct leaves *leaves);
/* STACK is a number in the profile, and FUNCTION that of the function which holds ADDRESS. */
void leaves_add(struct leaves *leaves, uint32_t stack, uint32_t function, uint64_t address,
                double weight);

/*
 * Adds the weight of each source line to the profile, in all and under each stack, and gives
 * the frames their places.
 * FUNCTION_FRAMES has each function's frame in the profile, or NOT_INTERNED.
 */
void leaves_add_lines(struct profile *profile, const struct leaves *leaves,
                      const struct functions *functions, const uint32_t *function_frames,
                      const struct objects *objects);
