/* The markers and context rows that give samples their structure. */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/results/results.h"

#define RESULTS_FORMAT "1"

/* Keys that say what happened during a batch, and not what was measured. */
#define KEY_TIME "time"
#define KEY_FAILED_RUN "failed run"
#define KEY_FAILED_WARMUP "failed warm-up"
#define KEY_IGNORED_FAILURE "ignored failure"
#define ENDING_WELL "none, in some runs" /* a value of the last, beside the failures */
#define KEY_INTERRUPTED "interrupted"
#define KEY_UNAVAILABLE "unavailable"
#define KEY_DROPPED "dropped figure"
#define KEY_DISTURBED "disturbed run"
#define DISTURBED_BY_CHANGE "the program changed between runs" /* two values of the last */
#define DISTURBED_BY_LEFTOVERS "processes that outlived the program were killed"
#define KEY_TOOL_VERSION "tool version"
#define KEY_SUITE_SETTINGS "suite settings"
#define KEY_SUITE_ROLE "suite role"
#define ROLE_BUILD "build"
#define ROLE_BENCHMARK "benchmark"
#define KEY_NOT_IN_SUITE "not in suite" /* of the commit, which is older than the benchmark */
#define SUITE_LACKS_IT "the commit's own lacks it" /* the values of the last, which are stored */
#define SUITE_IS_MISSING "the commit has none"
#define KEY_FIGURES_ONLY "figures only" /* read from lines that carry no context */
#define FIGURES_OF_CI "CI's perf notes" /* a value of the last: they are another machine's */

/* Keys that name benchmarks of the same suite which the results lack. */
#define KEY_NOT_REACHED "not reached"
#define KEY_LEFT_OUT "left out"

/* Keys that say which code a suite measured. */
#define KEY_SOURCE_COMMIT "source commit"
#define KEY_SOURCE_CHANGES "source changes"
#define KEY_SOURCE_TIME "source time" /* when the batch ended, in nanoseconds since 1970 */
#define KEY_SOURCE_ADDED "source added"
#define KEY_SOURCE_OUTPUT "source output"

/* Keys that must agree before two batches are pooled. A new key must hold a space: --param's
 * keys cannot, so the two never collide. */
#define KEY_FORMAT "format"
#define KEY_COMMAND "command"
#define KEY_HOST "host"
#define KEY_CPU "cpu"
#define KEY_KERNEL "kernel"
#define KEY_ESTIMATED "estimated"
#define KEY_ASLR "aslr"
#define KEY_GHC_VERSION "ghc version"
#define KEY_RTS_WAY "rts way"
#define KEY_RTS_FLAGS "rts flags"
#define KEY_RTS_SOURCE "rts source"
#define KEY_LINK_MODE "link mode"
#define KEY_EXECUTABLE_ID "executable id"
#define KEY_CPU_LIST "cpu list"
#define KEY_PREPARE "prepare command"
#define KEY_STDIN "standard input"
#define KEY_STDOUT "standard output"
#define KEY_SHELL "run by shell"
#define KEY_COUNTER_SOURCE "counter source"
#define KEY_SAMPLED "taken under sampling"
#define KEY_PROFILE_EVENT "profile event"
#define KEY_ATTACHED "attached to"
#define KEY_VARIABLES "environment variables"
#define KEY_PROGRAM_KIND "program kind"
#define KIND_COMPILER "ghc"
#define KEY_DIRECTORY "suite directory"
#define KEY_BUILT_BY "built by" /* the command of its suite's build */
#define KEY_SOURCE_FILE "source file"

/* Whether batches may differ in KEY and still be pooled. */
bool context_key_is_incidental(const char *key);
/* Whether a user's parameter may not have this name. */
bool context_key_is_reserved(const char *key);

/* Opens a batch of BENCHMARK. With a NULL id it gets a new one. */
void results_open_batch(struct results *results, const char *benchmark, const char *id);
void results_open_round(struct results *results, const char *benchmark, unsigned round);
/* Adds T//meta//KEY//VALUE, unless VALUE is NULL. */
void results_add_context(struct results *results, const char *benchmark, const char *key,
                         const char *value);

/* Refuses results that a later release wrote in a newer format. */
MUST_USE struct error *results_check_format(const struct results *results);

/*
 * Copies FROM's samples to the end of INTO. Samples without a batch marker get one, naming SOURCE,
 * where they would otherwise join a batch that INTO already has.
 */
void results_append(struct results *into, const struct results *from, const char *source);
/* The same, but FROM is emptied, which can spare the copy. */
void results_merge(struct results *into, struct results *from, const char *source);
