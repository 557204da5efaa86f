/*
 * The stacks of one thread at one instant, as places in files that have not been named yet. A
 * Haskell thread has two: the native stack of C code, and GHC's own stack of Haskell code.
 */
#pragma once

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/results/profile/activity.h"
#include "ghc-perf/symbols/unwind.h"

/* How the Haskell stack meets the native one. */
enum haskell_link {
    LINK_NOT_SOUGHT,
    LINK_BENEATH, /* The native stack ends in Haskell code. */
    LINK_ACROSS,  /* C frames that could not be unwound lie between the two. */
    LINK_TRIGGER, /* The Haskell stack is that of the thread that last ran out of heap. */
    LINK_ALONE,   /* There is no native stack, as the Haskell thread was not seen running. */
};

struct haskell_stack {
    enum haskell_link link;
    enum stg_end end;
    uint32_t thread_id;                          /* It is not packed. */
    size_t count, cut, builder;                  /* See struct stg_stack. */
    struct location frames[MOST_STG_FRAMES + 1]; /* From the innermost outward. */
};

struct stack_sample {
    struct native_stack native;
    struct haskell_stack haskell;
    bool in_kernel;
    bool of_haskell; /* The process is a Haskell program. */
    /* The number of the process's executable among the objects, or NOT_INTERNED. */
    uint32_t program;
    /* These two are for a profile of elapsed time. */
    uint32_t thread; /* The number of the Haskell thread's name in the recorder, or NOT_INTERNED. */
    enum activity wait; /* Why the thread is not running, or else ACTIVITY_MUTATOR. */
};

/* Fills in everything but the native stack. The Haskell stack is left empty. */
void stack_sample_complete(struct stack_sample *sample, struct processes *processes,
                           const struct process *process, bool in_kernel);

static inline void stack_sample_drop_haskell(struct stack_sample *sample)
{
    sample->haskell = (struct haskell_stack){0};
}

/* Adds the sample to PACKED, in only as many bytes as it needs. Equal samples give equal bytes. */
void stack_sample_pack(struct strbuf *packed, const struct stack_sample *sample);
void stack_sample_unpack(struct span packed, struct stack_sample *sample);
