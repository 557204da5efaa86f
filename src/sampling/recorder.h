/* The recorder turns samples, as they arrive from any sampler, into a profile. */
#pragma once

#include "ghc-perf/results/profile/profile.h"
#include "ghc-perf/sampling/sampler.h"
#include "ghc-perf/symbols/naming.h"
#include "sampling/leaves.h"
#include "sampling/stack_sample.h"

struct recorder {
    struct processes processes;
    struct functions functions;
    struct profile profile;
    ARRAY(uint32_t) function_frames; /* By function: its frame in the profile, or NOT_INTERNED. */
    struct leaves leaves;
    struct interner thread_names; /* In a profile of elapsed time, the roots of the stacks. */
    struct tally deferred;        /* The weights of packed samples that have yet to be named. */
    size_t deferred_bytes;
    bool collects_in_parallel; /* A helper of the garbage collector has been seen. */
    bool paused;               /* Samples are dropped, as during a warm-up. */
    bool stg_frames;           /* The runtime's own frames on the Haskell stack are kept. */
};

/* The recorder starts paused. */
void recorder_init(struct recorder *recorder, const struct sampling_plan *plan);
void recorder_deinit(struct recorder *recorder);

/* Unwinds and adds a sample. SNAPSHOT is NULL for a thread with no user side, as when it exits. */
void recorder_sample(struct recorder *recorder, uint32_t pid, const struct snapshot *snapshot,
                     bool in_kernel, double weight);
/*
 * Adds a PACKED stack_sample, without counting a sample. Reading symbols takes
 * long enough to hold up a traced program, so the stack is named later.
 */
void recorder_defer(struct recorder *recorder, struct span packed, double weight);
/* Adds weight of which nothing is known but that it is the kernel's. */
void recorder_add_kernel(struct recorder *recorder, double weight);
/* Adds to a figure of quality, unless the recorder is paused. */
void recorder_note(struct recorder *recorder, enum quality quality, double amount);
/* Looks up source lines, and writes the profile as rows of the open batch of BENCHMARK. */
void recorder_save(struct recorder *recorder, const char *benchmark, struct results *results,
                   const struct warner *warner);
