/*
 * The keys of context rows, T//meta//KEY//VALUE, which say what a batch measured, where and how.
 *
 * To add a key, give it a constant here and a row in context_key.c. Its name must hold a space.
 * The names of --param cannot, so the two never collide.
 */
#pragma once

#include <stdbool.h>

#include "ghc-perf/base/span.h"

enum context_key {
    KEY_UNKNOWN,   /* Written by a later release, or by another tool. */
    KEY_PARAMETER, /* Named by the user, with --param. */

    /* The machine. */
    KEY_CPU,
    KEY_HOST,
    KEY_KERNEL,

    /* The command, and how it was run. */
    KEY_COMMAND,
    KEY_EXECUTABLE_ID, /* The program's build id, or a script's hash. */
    KEY_PROGRAM_KIND,  /* See KIND_COMPILER. */
    KEY_SHELL,
    KEY_PREPARE,
    KEY_STDIN,
    KEY_STDOUT,
    KEY_CPU_LIST,
    KEY_ASLR,
    KEY_VARIABLES,
    KEY_DIRECTORY,
    KEY_BUILT_BY,      /* The command of its suite's build. */
    KEY_COMPILED_WITH, /* How ghc-perf built a program that was given as a source. */
    KEY_BUILD_JOBS,    /* How many of nofib's builds were made at a time, if more than one. */
    KEY_SIZE_OF,       /* See SIZE_OF_TEXT. */
    KEY_SOURCE_FILE,   /* The file that the batch was imported from. */

    /* GHC's runtime. */
    KEY_GHC_VERSION,
    KEY_RTS_WAY,
    KEY_LINK_MODE,
    KEY_RTS_FLAGS,
    KEY_RTS_SOURCE, /* See RTS_SOURCE_MACHINE_READABLE. */
    KEY_GC_TRACE,   /* See GC_TRACE_BY_EVENTLOG. */

    /* Counters and profiles. */
    KEY_ESTIMATED,
    KEY_COUNTER_SOURCE,
    KEY_SAMPLED,
    KEY_PROFILE_EVENT,
    KEY_ATTACHED,
    KEY_COST_CENTRES, /* The profile is from a .prof file; see COST_CENTRES_ROUNDED. */
    KEY_GHC_TIMINGS,  /* We made the compiler time its phases, which gives it more work. */

    /* Harnesses, such as criterion, which run many benchmarks in one process. */
    KEY_HARNESS,  /* The figures are those of one iteration, as this harness measured it. */
    KEY_PART_OF,  /* The benchmark under which the harness's own process is filed. */
    KEY_RUNS_ARE, /* See SAMPLES_OF_ONE_PROCESS. */
    KEY_PACED_BY, /* The figures are of a whole process, in which this harness chose the work. */

    /* What a suite declares about a metric; see declared.h. */
    KEY_DECLARED_UNIT,
    KEY_DECLARED_DIRECTION,  /* The value is lower, higher or neither. */
    KEY_DECLARED_STEADINESS, /* The value is true or false. */
    KEY_DECLARED_TOLERANCE,  /* The value is in percent. */

    /* What happened while the batch was measured. */
    KEY_FORMAT,
    KEY_TIME,
    KEY_TOOL_VERSION,
    KEY_FAILED_RUN,
    KEY_FAILED_WARMUP,
    KEY_IGNORED_FAILURE, /* See SOME_RUNS_SUCCEEDED. */
    KEY_INTERRUPTED,
    KEY_UNAVAILABLE,
    KEY_DROPPED,
    KEY_DISTURBED,    /* See DISTURBED_BY_CHANGE. */
    KEY_FIGURES_ONLY, /* The batch was read from note lines, which carry no context. */

    /* The batch's place in its suite. */
    KEY_SUITE_SETTINGS, /* A hash of the settings, for --resume. */
    KEY_COMPILER_ID,    /* In nofib, a hash of the compiler with its flags, for --resume. */
    KEY_SUITE_ROLE,     /* See SUITE_ROLE_BUILD. */
    KEY_NOT_IN_SUITE,   /* The commit is older than the benchmark. */
    KEY_NOT_REACHED,    /* Names a benchmark that the run of the suite never got to. */
    KEY_LEFT_OUT,       /* Names a benchmark that was left out on purpose. */

    /* Which code a suite measured; see git/source_state.h. */
    KEY_SOURCE_COMMIT,
    KEY_SOURCE_CHANGES,
    KEY_SOURCE_TIME, /* When the batch ended, in nanoseconds since 1970. */
    KEY_SOURCE_ADDED,
    KEY_SOURCE_OUTPUT,

    CONTEXT_KEYS,
};

/* Two batches are pooled only if they agree in every key that is not incidental. */
enum context_role {
    CONTEXT_INCIDENTAL, /* It says what happened, and not what was measured. */
    CONTEXT_BENCHMARK,  /* It identifies what was measured, or the way in which it was. */
    CONTEXT_MACHINE,    /* It describes the machine. */
};

enum context_form {
    FORM_PLAIN,
    FORM_CAVEAT, /* The value is "FIGURES: REASON", and says why they are missing or inexact. */
    FORM_DECLARATION, /* The key is stored as "NAME of METRIC". */
};

#define DECLARATION_SEPARATOR " of "
#define CAVEAT_SEPARATOR ": "

struct context_key_info {
    const char *name; /* As stored. It is NULL for the first two keys, which have many names. */
    enum context_role role;
    enum context_form form;
};

const struct context_key_info *context_key_info(enum context_key key);
/* The key that a stored NAME stands for. */
enum context_key context_key_named(struct span name);

/*
 * Values that code acts on. They are part of the file format, however much they read like prose,
 * so they must never be reworded.
 */
#define RESULTS_FORMAT "1"
#define KIND_COMPILER "ghc" /* The program is GHC itself. */
/* Of all sources of RTS figures, only this one has times that are not rounded. */
#define RTS_SOURCE_MACHINE_READABLE "+RTS --machine-readable"
/* The two sources of a trace of collections. The second rounds its times to milliseconds. */
#define GC_TRACE_BY_EVENTLOG "eventlog"
#define GC_TRACE_BY_LISTING "+RTS -S"
/* The two values of KEY_COST_CENTRES. */
#define COST_CENTRES_ROUNDED "percentages"
#define COST_CENTRES_EXACT "ticks and bytes"
/* The FIGURES of a caveat that is about all the figures from one source. */
#define FIGURES_OF_RTS "rts stats"
#define FIGURES_OF_CACHEGRIND "cachegrind"
/* A further value of KEY_IGNORED_FAILURE, if some runs of the batch did not fail. */
#define SOME_RUNS_SUCCEEDED "none, in some runs"
#define DISTURBED_BY_CHANGE "the program changed between runs"
#define DISTURBED_BY_LEFTOVERS "processes that outlived the program were killed"
/* The executable's size is that of its code and constants, as in nofib, and not its file's. */
#define SIZE_OF_TEXT "text"
/* The rounds of the batch are not separate runs of a program. */
#define SAMPLES_OF_ONE_PROCESS "samples of one process"
#define SUITE_ROLE_BUILD "build"
#define SUITE_ROLE_BENCHMARK "benchmark"
/* The two values of KEY_NOT_IN_SUITE. */
#define SUITE_LACKS_IT "the commit's own lacks it"
#define SUITE_IS_MISSING "the commit has none"
/* A value of KEY_FIGURES_ONLY: the figures are another machine's. */
#define FIGURES_OF_CI "CI's perf notes"
