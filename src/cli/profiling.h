/* What `profile` and `heap` share. Each starts a program, or attaches to a running one. */
#pragma once

#include "cli/measuring.h"
#include "ghc-perf/sampling/profiling.h"

struct profiling_options {
    struct measure_options measure;
    unsigned pid;
    double duration;
};

/* They fill a struct profiling_options. */
extern const struct option_spec attach_options[];

/* Profiles the running process, by the PLAN of the profiler. */
typedef struct error *attached_profiler(struct attachment attachment, const void *plan,
                                        struct results *results);

/* Does the whole job of either command. */
MUST_USE struct error *profile_program(struct profiling_options *options, struct profiler profiler,
                                       attached_profiler *attach, char **operands, int *status);
