/* Turns samples, as they arrive from any sampler, into a profile. */
#pragma once

#include "ghc-perf/results/profile/profile.h"
#include "ghc-perf/sampling/sampler.h"
#include "ghc-perf/symbols/naming.h"
#include "sampling/stack_sample.h"

struct recorder {
    struct processes processes;
    struct functions functions;
    struct profile profile;
    struct tally leaves; /* by struct leaf, for source lines */
    bool paused;         /* samples are dropped, as in a warm-up */
    bool stg_frames;
    struct strbuf deferred;
};

/* It starts paused. */
void recorder_init(struct recorder *recorder, const struct sampling_plan *plan);
void recorder_deinit(struct recorder *recorder);

/* SNAPSHOT is NULL for a thread with no user side, as when it exits. */
void recorder_sample(struct recorder *recorder, uint32_t pid, const struct snapshot *snapshot,
                     bool in_kernel, double weight);
/*
 * Adds weight, but counts no sample. Reading symbols takes long enough to hold up a traced program,
 * so the stack is named later.
 */
void recorder_defer(struct recorder *recorder, const struct stack_sample *sample, double weight);
/* Adds weight that is known to be the kernel's, though nothing more is. */
void recorder_add_kernel(struct recorder *recorder, double weight);
void recorder_note(struct recorder *recorder, const char *quality, double amount);
/* Looks up source lines, and writes the profile as rows of the open batch of BENCHMARK. */
void recorder_save(struct recorder *recorder, const char *benchmark, struct results *results,
                   const struct warner *warner);
