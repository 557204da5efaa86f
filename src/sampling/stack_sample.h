/* The stacks of one thread at one instant, as places in files. */
#pragma once

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/symbols/unwind.h"

/* How the Haskell stack meets the native one. */
enum haskell_link {
    LINK_NOT_SOUGHT,
    LINK_BENEATH, /* the native stack ends in Haskell code */
    LINK_ACROSS,  /* unknown C frames lie between */
    LINK_TRIGGER, /* it is the stack of the thread that last ran out of heap */
};

struct haskell_stack {
    enum haskell_link link;
    enum stg_end end;
    size_t count;
    struct location frames[MOST_STG_FRAMES + 1]; /* from the top */
};

struct stack_sample {
    struct native_stack native;
    struct haskell_stack haskell;
    bool in_kernel;
    bool of_haskell; /* the process is a Haskell program */
};

/* Fills in all but the native stack, with no Haskell stack. */
void stack_sample_complete(struct stack_sample *sample, struct processes *processes,
                           const struct process *process, bool in_kernel);

/* Adds a sample to QUEUE, in only as many bytes as it needs; and takes the first back off *REST. */
void stack_sample_pack(struct strbuf *queue, const struct stack_sample *sample, double weight);
bool stack_sample_unpack(struct span *rest, struct stack_sample *sample, double *weight);
