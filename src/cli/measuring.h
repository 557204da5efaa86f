/* What the commands that measure have in common: their options, their progress and their ending. */
#pragma once

#include "cli/reporting.h"
#include "cli/saving.h"
#include "ghc-perf/analysis/compare/interleaved.h"

struct measure_options {
    struct plan plan;
    struct destination destination;
    struct report_options report;
    bool summarize, quiet;
};

/* They fill a struct measure_options. */
extern const struct option_spec quiet_options[], summarize_options[];

/* The `release` of a command whose options start with a struct measure_options. */
void measure_options_release(void *options);

/* Returns the exit status for a signal, if one came. Otherwise it is STATUS_NO if TROUBLED. */
int status_after(bool troubled);

/* Returns the callback that shows the progress of a lone command, or NULL under --quiet. */
schedule_progress *progress_of_runs(const struct measure_options *options);
/* Returns an interleaved run with no commands yet, which reports to the console. */
struct interleaved_run interleaved_on_console(const struct measure_options *options,
                                              struct precision_goal goal);

/* Whether the user has asked for a report on stdout, whatever that is. */
bool wants_report(const struct measure_options *options);
/* Returns the file for results that are called NAME, for the caller to free. FORMAT may be NULL. */
char *default_output(const char *name, const struct format *format);
/*
 * Settles where the results go, and checks every path. The default file is called after NAME, and
 * the caller frees *DEFAULT_PATH, which holds its name. INVOCATION may be NULL.
 */
MUST_USE struct error *choose_output(struct measure_options *options, const char *name,
                                     const struct invocation *invocation, char **default_path);
/* Saves the results and prints their summary. WHAT is the start of "WHAT saved in FILE". */
MUST_USE struct error *save_and_report(const struct measure_options *options,
                                       const struct results *results, const char *what);

/* What takes a profile during the runs; see runner_setup.extra. All zeroes takes none. */
struct profiler {
    const struct collector_type *collector;
    const void *plan;
};

/* Does the whole job of `run` for PROGRAM [ARG...]. */
MUST_USE struct error *measure_program(struct measure_options *options, struct profiler profiler,
                                       char **operands, int *status);
