/*
 * Adds source files and lines to a profile. They come from DWARF, which is too slow to read while
 * the program runs, so only the address of each leaf is noted until sampling is over.
 */
#pragma once

#include "ghc-perf/results/profile/profile.h"
#include "ghc-perf/symbols/naming.h"

/* Self weight by instruction. All zeroes is the empty table. */
struct leaves {
    struct tally weights;
};

void leaves_deinit(struct leaves *leaves);
/* FUNCTION is the number of the function that holds ADDRESS. */
void leaves_add(struct leaves *leaves, uint32_t function, uint64_t address, double weight);

/*
 * Adds the self weight of each source line to the profile, and gives its frames their places.
 * FUNCTION_FRAMES has each function's frame in the profile, or NOT_INTERNED.
 */
void source_lines_add(struct profile *profile, const struct leaves *leaves,
                      const struct functions *functions, const uint32_t *function_frames,
                      const struct objects *objects);
