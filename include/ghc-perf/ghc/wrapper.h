/* Shell scripts like the one that GHC installs as `ghc`. */
#pragma once

#include "ghc-perf/base/span.h"

/*
 * The program that SCRIPT becomes, for the caller to free; or NULL unless the script provably
 * does nothing but set variables and exec it with all its arguments.
 */
char *wrapper_target(struct span script);
