/*
 * Benchmark harnesses: the libraries criterion and tasty-bench. A program that uses one runs many
 * small benchmarks in one process, and repeats each until its time is known. Faster code is thus
 * run more often, and the figures of the whole process say nothing about it.
 */
#pragma once

#include "ghc-perf/base/span.h"
#include "ghc-perf/base/system/process_env.h"

/* The advice for whoever has measured the whole process of such a program. */
#define HARNESS_CURE "give --harness, or in a suite 'harness: true', to record its own benchmarks"

/*
 * In a shorter sample, reading the clocks costs too much. This is criterion's own limit, and by
 * default tasty-bench's samples end up about as long.
 */
#define LEAST_SAMPLE_SECONDS 0.03

struct harness {
    const char *name;        /* That of its package. Results store it. */
    const char *own_text;    /* A text that every program which is linked with it holds. */
    const char *file_option; /* The option that makes it write the report which we read. */
    /* The arguments with which it runs a benchmark a fixed number of times, for advice. */
    const char *fixing_arguments;
    double stray_bytes; /* This much of its own allocation may be charged to a sample. */
};

extern const struct harness criterion_harness, tasty_bench_harness;

/* Returns the harness of this NAME, or NULL. NAME may be NULL. */
const struct harness *harness_named(const char *name);
/* Returns the harness of a program that NEEDS these libraries and holds DATA, or NULL. */
const struct harness *harness_of_program(const struct strvec *needed, struct span data);

/* The functions below take a program's ARGUMENTS without its name. */

/* Whether ARGUMENTS hold the long OPTION, with or without a value. */
bool harness_has_option(char *const *arguments, const char *option);
/* Whether the harness decides how often to run each benchmark, as it does by default. */
bool harness_sets_pace(const struct harness *harness, char *const *arguments,
                       const struct process_env *env);
/* The metric of the time that tasty-bench reports, or NULL if its mode is unknown to us. */
const char *tasty_bench_clock(char *const *arguments, const struct process_env *env);
