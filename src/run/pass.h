/* Running one pass: its spawner, its streams and its collectors' hooks. */
#pragma once

#include "ghc-perf/run/collector.h"
#include "ghc-perf/run/input.h"
#include "ghc-perf/run/output.h"

/* Adds a pass that runs the job's command, with no collectors yet. */
MUST_USE struct error *pass_create(struct job *job, enum pass_kind kind, struct pass **pass);
void pass_destroy(struct pass *pass);
/* Starts the spawner as the plan asks (CPUs, ASLR), and attaches the collectors. */
MUST_USE struct error *pass_start(struct job *job, struct pass *pass);

struct pass_streams {
    struct input *input; /* NULL to inherit ours as it is */
    struct output_setup output;
};

struct pass_result {
    size_t mismatch_line; /* see output_mismatch */
    bool killed_leftovers;
};

/*
 * Runs the program at least once and at most RUNS times; only the last can have gone wrong. The
 * outcomes are the spawner's. With SWEEP, what a run leaves running is ended.
 */
MUST_USE struct error *pass_run(struct pass *pass, struct pass_streams streams, unsigned runs,
                                double timeout, bool sweep, struct pass_result *result);
