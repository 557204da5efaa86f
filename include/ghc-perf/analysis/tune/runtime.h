/*
 * `tune rts`: searches for the flags of the garbage collector that improve one metric of a program,
 * and confirms the best in fresh runs. docs/tune-rts.md gives the method. Figures are NaN where
 * they were not measured.
 */
#pragma once

#include "ghc-perf/analysis/compare/judge.h"
#include "ghc-perf/run/runner.h"

/* A field that is 0 has its default. */
struct rts_tuning_request {
    const char *metric; /* As the user typed it. */
    double max_time;    /* In seconds, for all the runs together. */
    double max_memory;  /* In resident bytes, for each run of a candidate. */
    const struct warner *progress;
};

enum rts_tuning_outcome {
    TUNING_OUT_OF_TIME,
    TUNING_FLAGS_HELP,
    TUNING_DEFAULTS_ARE_BEST,
    TUNING_TOO_NOISY,   /* No gain was confirmed, and a large one was not ruled out. */
    TUNING_OVER_LIMIT,  /* No gain was confirmed, and the program takes too much memory as it is. */
    TUNING_ALL_DROPPED, /* No candidate ran as the program does, within the limits. */
};

/* One set of flags that was tried. Its figures are medians of the few runs of the search. */
struct rts_trial {
    struct strvec flags;
    size_t runs;
    double value, change, peak_bytes;
    char *failure; /* Why it was dropped, or NULL. Being slower is no failure. */
};

/* A metric in the fresh runs, without the candidate's flags and with them. */
struct rts_tuning_figure {
    double before, after; /* The medians. */
    double change, low, high;
};

enum rts_tuning_output {
    TUNED_OUTPUT_UNCHECKED,
    TUNED_OUTPUT_SAME,
    TUNED_OUTPUT_EMPTY,  /* The program printed nothing on stdout, with the flags or without. */
    TUNED_OUTPUT_VARIES, /* It prints something else each time, even without them. */
};

struct rts_tuning {
    enum rts_tuning_outcome outcome;
    char *metric;
    ARRAY(struct rts_trial) trials; /* The first has no flags. */
    /* The flags that got the fresh runs. They are the answer only under TUNING_FLAGS_HELP. */
    struct strvec candidate;
    size_t rounds; /* The pairs of fresh runs. */
    struct rts_tuning_figure goal, wall, memory;
    double rounding; /* The step to which the runtime rounded the metric, or 0. */
    enum rts_tuning_output output;
    char *with_rtsopts; /* GHC's argument that builds the answer in, or NULL. */
    char *command;      /* A line for a shell that runs this binary with the answer, or NULL. */

    char *own_flags;       /* The flags that were in force at the start, or "". */
    bool knows_built_in;   /* See struct gc_runtime. */
    bool has_outer_flags;  /* Some came from GHCRTS or +RTS, which overrule a built-in one. */
    bool search_was_short; /* The time did not allow the whole search. */
    bool hardly_collects;  /* The collector takes too little of the time for a flag to matter. */
    bool fits_in_nursery;  /* With the candidate, all that a run allocates does. */
    bool may_defer_pauses; /* It shortens pauses, but also makes fewer major collections. */
    double memory_limit;
    unsigned runs;
    double seconds;
};

/* SETUP is that of the command, with its input. After a signal the outcome means nothing. */
MUST_USE struct error *rts_tuning_init(struct rts_tuning *tuning, const struct runner_setup *setup,
                                       const struct rts_tuning_request *request);
void rts_tuning_deinit(struct rts_tuning *tuning);
enum verdict rts_tuning_verdict(const struct rts_tuning *tuning);
