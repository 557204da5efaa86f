/*
 * The ways to take a heap profile: during the measured runs of a command, or of a process that is
 * already running. Censuses are taken from outside, where that can be trusted. Otherwise the
 * runtime is asked for its own, which have no paths.
 */
#pragma once

#include "ghc-perf/sampling/profiling.h"

/* All zeroes is the default. */
struct heap_plan {
    double interval;        /* The seconds between censuses, whatever they cost; 0 to pace them. */
    double mutator_seconds; /* That of a run, if it is known; or else 0. */
    bool by_runtime;        /* The runtime's own censuses are wanted. */
    const char *assumed_ghc;
};

/* They fill a struct heap_plan. */
extern const struct option_spec heap_options[];

/* The collector for runner_setup.extra. Its extra_data is a const struct heap_plan. */
extern const struct collector_type heap_collector;

/* Takes censuses of the process, and adds a batch to RESULTS. It ignores ATTACHMENT's sampling. */
MUST_USE struct error *heap_profile_attached(struct attachment attachment,
                                             const struct heap_plan *plan, struct results *results);
