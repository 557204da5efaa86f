/*
 * The decoder of format-1 names. This is the only code that takes the text of a frame or of a
 * source line apart. Files of release 0.1.0 have no frame rows, so their texts are all there is.
 */
#pragma once

#include "ghc-perf/results/profile/profile.h"

/*
 * Recovers what TEXT tells of a frame. It tells the package of no named function, and does not
 * tell the runtime's C functions from other native code.
 */
struct frame format1_frame(const char *text);
/* Reads "FILE:N in FUNCTION". Any other text gives all zeroes. */
struct source_line format1_source_line(const char *text);
