/* A trace of the garbage collections of one run, as GHC's runtime reports them. */
#pragma once

#include "ghc-perf/results/results.h"

struct collection {
    double seconds;      /* When it began, since the program did. */
    double pause;        /* In elapsed seconds. The wait for all threads to stop comes before it. */
    double live_bytes;   /* It is NaN after a minor collection, which does not find that out. */
    unsigned generation; /* The oldest that it collected. */
};

/* All zeroes is the empty trace. */
struct collections {
    ARRAY(struct collection) items;
    bool is_rounded; /* Its times are whole milliseconds. */
};

void collections_deinit(struct collections *collections);
/* Adds the collections that +RTS -S has listed in TEXT, whatever else that holds. */
void collections_read_listing(struct collections *collections, struct span text);
/* Adds the trace to the open round of BENCHMARK, as series and as figures. */
void collections_save(const struct collections *collections, const char *benchmark,
                      struct results *results);
