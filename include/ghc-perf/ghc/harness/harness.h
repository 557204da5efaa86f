/*
 * Benchmark harnesses: the libraries criterion and tasty-bench. A program that uses one runs many
 * small benchmarks in one process, and repeats each until its time is known. Faster code is thus
 * run more often, and the figures of the whole process say nothing about it.
 */
#pragma once

#include "ghc-perf/base/span.h"
#include "ghc-perf/base/strvec.h"

/* The advice for whoever has measured the whole process of such a program. */
#define HARNESS_CURE "give --harness, or in a suite 'harness: true', to record its own benchmarks"

struct harness {
    const char *name;        /* That of its package. Results store it. */
    const char *own_text;    /* A text that every program which is linked with it holds. */
    const char *file_option; /* The option that makes it write the report which we read. */
    /* The arguments with which it runs a benchmark a fixed number of times, for advice. */
    const char *fixing_arguments;
    /*
     * It cannot tell a benchmark's allocation from its own by less than this many bytes for each
     * second of an iteration, up to most_stray_bytes.
     */
    double stray_bytes_per_second;
    double most_stray_bytes;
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
bool harness_sets_pace(const struct harness *harness, char *const *arguments);
/*
 * The metric of the time that tasty-bench reports. MODE_VARIABLE is the value of TASTY_TIME_MODE,
 * or NULL. The result is NULL if the mode is one that we do not know.
 */
const char *tasty_bench_clock(char *const *arguments, const char *mode_variable);

/* By how many bytes the allocation of an iteration that takes SECONDS may differ between runs. */
double harness_allocation_jitter(const struct harness *harness, double seconds);
