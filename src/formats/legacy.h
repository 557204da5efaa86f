/* Labels that older tools wrote. */
#pragma once

#include "ghc-perf/results/results.h"

/*
 * Brings labels up to date. ghc_perf.py wrote "rts" for "rts stats", and GHC before 8.6 wrote
 * "mutator_" for "mut_". A figure of ghc_perf.py's that had underflowed is dropped, with a note.
 */
void results_modernise(struct results *results);
