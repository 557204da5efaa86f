/* Captures the native stack, and if asked the Haskell stack, of a thread that ptrace has stopped.
 */
#pragma once

#include "ghc-perf/linux/tracee.h"
#include "ghc-perf/sampling/sampler.h"
#include "sampling/ptrace/remote.h"
#include "sampling/recorder.h"

struct capturer {
    const struct sampling_plan *plan;
    struct processes *processes;
    char *stack_copy;      /* room for a copy of the native stack */
    char *unknown_version; /* the first GHC version whose stack layout we lacked, or NULL */
};

/* A capturer lasts as long as the tracer's process, so it has no deinit. */
void capturer_init(struct capturer *capturer, const struct sampling_plan *plan,
                   struct processes *processes);
/* Reads the files of a process that is new to us. That is slow, so do it before stopping it. */
void capturer_prepare(struct capturer *capturer, const struct tracee *tracee);
/* Returns the process's youngest generation, or 0. The first time, this reads its files. */
uint64_t capturer_find_generations(struct capturer *capturer, struct remote *remote);
void capture(struct capturer *capturer, const struct tracee *tracee,
             const struct user_regs_struct *registers, struct stack_sample *sample);
/*
 * The same for a thread that has stopped to get more heap.
 * A thunk that needs it becomes a frame.
 */
void capture_allocation(struct capturer *capturer, const struct tracee *tracee,
                        const struct user_regs_struct *registers, struct stack_sample *sample);
