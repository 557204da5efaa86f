/* Takes the stacks of a thread that ptrace has stopped. */
#pragma once

#include "ghc-perf/sampling/sampler.h"
#include "sampling/ptrace/tracee.h"
#include "sampling/recorder.h"

struct capturer {
    const struct sampling_plan *plan;
    struct processes *processes;
    char *stack;           /* room for a copy of the native one */
    char *unknown_version; /* of the first GHC whose layout we lacked, or NULL */
};

/* It lasts as long as the tracer's process. */
void capturer_init(struct capturer *capturer, const struct sampling_plan *plan,
                   struct processes *processes);
/* Reads the files of a process that is new to us, which is best done before it is stopped. */
void capturer_prepare(struct capturer *capturer, const struct tracee *tracee);
void capture(struct capturer *capturer, const struct tracee *tracee,
             const struct user_regs_struct *registers, struct stack_sample *sample);
