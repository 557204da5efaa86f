/* Turns samples, as they arrive from any sampler, into a profile. All zeroes is ready. */
#pragma once

#include "ghc-perf/profile/naming.h"
#include "ghc-perf/profile/profile.h"
#include "ghc-perf/profile/unwind.h"

struct recorder {
    struct processes processes;
    struct functions functions;
    struct profile profile;
    struct tally leaves; /* by struct leaf, for source lines */
    bool paused;         /* samples are dropped, as in a warm-up */
};

void recorder_deinit(struct recorder *recorder);

/* SNAPSHOT is NULL for a thread with no user side, as when it exits. */
void recorder_sample(struct recorder *recorder, uint32_t pid, const struct snapshot *snapshot,
                     bool in_kernel, double weight);
/* Adds weight that is known to be the kernel's, though nothing more is. */
void recorder_add_kernel(struct recorder *recorder, double weight);
void recorder_note(struct recorder *recorder, const char *quality, double amount);
/* Looks up source lines, and completes recorder->profile. */
void recorder_finish(struct recorder *recorder);
