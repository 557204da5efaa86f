/* The fuzzers' targets for the heap walker, and for the runtime's files about memory. */
#pragma once

#include "ghc-perf/base/span.h"
#include "ghc-perf/results/batch.h"

/* Reads and reports the heap profile of BATCH. Returns false if it has no whole one. */
bool report_heap(const struct results *results, const struct batch *batch);
void fuzz_heap(struct span input);
void fuzz_hp(struct span input);
void fuzz_eventlog(struct span input);
