/* Sampling with perf_event, on a spawner's children or on a process that is already running. */
#pragma once

#include "ghc-perf/base/option.h"
#include "ghc-perf/measure/counter_plan.h"
#include "ghc-perf/profile/records.h"

/* All zeroes is the default. */
struct sampling_plan {
    unsigned frequency;
    unsigned stack_size;
    const char *event; /* NULL for CPU time */
    bool may_download;
};

extern const struct option_spec sampling_options[];

struct sampler {
    struct counter counter;
    unsigned frequency, stack_size;
    struct recorder recorder;
    struct record_reader reader;
    struct rings rings;
    ARRAY(int) fds;
    int anchors[MOST_EVENT_PARTS];
    int epoll; /* readable when it is time for sampler_drain */
    uint64_t counted;
};

/* SAMPLER must be deinitialised even if this fails. */
MUST_USE struct error *sampler_init(struct sampler *sampler, const struct sampling_plan *plan,
                                    bool haskell, const struct warner *warner);
void sampler_deinit(struct sampler *sampler);

/* Samples each program that SPAWNER starts, from its exec. */
MUST_USE struct error *sampler_follow(struct sampler *sampler, pid_t spawner);
/* Samples the threads of PID, and whatever they start, from now on. */
MUST_USE struct error *sampler_attach(struct sampler *sampler, pid_t pid);

/* Stops sampling. What was recorded stays. */
void sampler_close(struct sampler *sampler);
void sampler_drain(struct sampler *sampler);
/*
 * At the end of a run: accounts for what was counted and not sampled. SYSTEM_SECONDS is the
 * run's time in the kernel, as the scheduler has it.
 */
void sampler_settle(struct sampler *sampler, double system_seconds);

/* Adds the context rows that say how samples are taken. */
void sampler_describe(const struct sampler *sampler, const char *benchmark,
                      struct results *results);
void sampler_save(struct sampler *sampler, const char *benchmark, struct results *results,
                  const struct warner *warner);
