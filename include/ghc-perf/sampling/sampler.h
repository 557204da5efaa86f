/* Sampling a spawner's children, or a process that is already running, by perf_event or ptrace. */
#pragma once

#include <sys/types.h>

#include "ghc-perf/base/option.h"
#include "ghc-perf/ghc/binary/target.h"
#include "ghc-perf/results/results.h"
#include "ghc-perf/run/output.h"

/* All zeroes is the default. */
struct sampling_plan {
    unsigned frequency;
    unsigned stack_size;
    const char *event; /* NULL for CPU time */
    bool may_download;
    bool haskell_stacks;
    bool stg_frames;
    const char *assumed_ghc;
    bool for_explain; /* Haskell stacks only where they can be had, and names that no edit moves */
};

extern const struct option_spec sampling_options[];

/* A run's CPU time as the scheduler has it; INFINITY where that is not known. */
struct cpu_account {
    double all, system;
};

struct sampler;

struct sampler_ops {
    /* Samples each program that SPAWNER starts, from its exec. */
    struct error *(*follow)(struct sampler *sampler, pid_t spawner);
    /* Samples the threads of PID, and whatever they start, from now on. */
    struct error *(*attach)(struct sampler *sampler, pid_t pid);
    /* Only the samples between these two count. */
    void (*begin)(struct sampler *sampler);
    void (*end)(struct sampler *sampler, struct cpu_account account);
    /* Stops sampling, and adds the profile to the open batch. */
    struct error *(*save)(struct sampler *sampler, const char *benchmark, struct results *results);
    void (*destroy)(struct sampler *sampler);
};

/* The first member of each sampler's own structure. */
struct sampler {
    const struct sampler_ops *ops;
    const struct warner *warner;
    char *method;       /* for people */
    const char *event;  /* NULL for CPU time */
    struct watch watch; /* to attend to while the program runs */
};

/* Chooses the sampler that the plan needs and the machine allows. */
MUST_USE struct error *sampler_create(const struct sampling_plan *plan, const struct target *target,
                                      const struct warner *warner, struct sampler **sampler);
void sampler_release(struct sampler **sampler);
/* Adds the context rows that say how samples are taken. */
void sampler_describe(const struct sampler *sampler, const char *benchmark,
                      struct results *results);

/* For sampler_create. *SAMPLER must be released even if these fail. */
MUST_USE struct error *perf_sampler_create(const struct sampling_plan *plan,
                                           const struct warner *warner, struct sampler **sampler);
MUST_USE struct error *trace_sampler_create(const struct sampling_plan *plan,
                                            const struct warner *warner, struct sampler **sampler);
