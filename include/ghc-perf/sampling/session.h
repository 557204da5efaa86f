/* The two ways to take a profile: of the runs of a command, and of a process that is running. */
#pragma once

#include "ghc-perf/run/collector.h"
#include "ghc-perf/sampling/sampler.h"

/* A collector for runner_setup.extra. Its data is a const struct sampling_plan. */
collector_setup sampling_collector;

struct attachment {
    pid_t pid;
    double duration; /* or 0, to go on until a signal or the process's end */
    const char *name;
    const struct plan *plan;
    const struct sampling_plan *sampling;
    const struct warner *warner;
    const struct warner *narrator; /* is told when sampling has begun; may be NULL */
};

/* The base name of the process's program, for the caller to free. */
MUST_USE struct error *attachment_name(pid_t pid, char **name);
/* Samples the process, and adds a batch to RESULTS. */
MUST_USE struct error *profile_attached(const struct attachment *attachment,
                                        struct results *results);
