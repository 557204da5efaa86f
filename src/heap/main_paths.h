/*
 * Chooses the few paths that are told of each large class. In a real program, a class is reached
 * along thousands. So those of one holder are merged: the steps at either end are kept for as long
 * as most of the bytes agree on them, and a gap stands for the steps between.
 */
#pragma once

#include "heap/paths.h"

/* Adds them to the classes of PROFILE. LIVE_WORDS is the size of the heap. */
void main_paths_export(const struct paths *paths, uint64_t live_words,
                       struct heap_profile *profile);
