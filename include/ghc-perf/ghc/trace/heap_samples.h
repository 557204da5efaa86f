/*
 * The heap censuses that GHC's runtime takes itself, with +RTS -hT or another -h flag. It calls
 * them samples, and writes them to a .hp file and to the eventlog. Their classes keep its names.
 */
#pragma once

#include "ghc-perf/results/heap_profile.h"

/* A sample whose end has not been read yet. All zeroes stands for none. */
struct open_sample {
    bool is_open;
    struct heap_census census;
};

/* Ends any open sample, and opens another. */
void open_sample_begin(struct open_sample *sample, struct heap_profile *profile, double seconds);
/* Adds the BYTES of a class, if a sample is open. */
void open_sample_add(struct open_sample *sample, uint32_t class, double bytes);
/* Adds the sample to PROFILE, unless it is empty, as the runtime's first and last are. */
void open_sample_end(struct open_sample *sample, struct heap_profile *profile);
/* Drops it, as if it had never been opened. */
void open_sample_deinit(struct open_sample *sample);
/* Returns the class that the runtime calls NAME. */
uint32_t runtime_heap_class(struct heap_profile *profile, struct span name);

/* What a .hp file holds. Its texts point into the file. */
struct hp_file {
    struct heap_profile profile; /* If it has a census, the largest is described. */
    struct span job;             /* The command. */
    bool is_cut_short;
    const char *fault; /* After an error, the start of the line that is at fault. */
};

bool is_hp_file(struct span text);
MUST_USE struct error *hp_file_init(struct hp_file *file, struct span text);
void hp_file_deinit(struct hp_file *file);
