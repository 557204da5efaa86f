/*
 * A profile as people read it. Each frame that was made from a known function stands for that
 * function, so a worker, its wrapper and its thunks are all "Main.plough (Main.hs:5)".
 */
#pragma once

#include "ghc-perf/results/profile/profile.h"

/* Makes SHOWN from STORED. It has all but the weights of lines within single stacks. */
void profile_init_by_origin(struct profile *shown, const struct profile *stored);
/* Whether the profile has Haskell code but no origins, as those of release 0.1.0 do. */
bool profile_lacks_origins(const struct profile *profile);
