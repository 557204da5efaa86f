/* Measuring one PROGRAM, as `run` does and other commands build on. */
#pragma once

#include "cli/reporting.h"
#include "cli/saving.h"
#include "ghc-perf/run/runner.h"

struct measure_options {
    struct plan plan;
    struct destination destination;
    struct report_options report;
    bool summarize, quiet;
    bool warned_already;    /* the same command has just been measured */
    collector_setup *extra; /* see struct runner_setup */
    const void *extra_data;
};

extern const struct option_spec quiet_options[], summarize_options[];

/* For struct command; OPTIONS starts with a struct measure_options. */
void measure_options_release(void *options);

/* A command to measure. */
struct subject {
    struct strvec words;
    char *command, *name;
    char *path; /* of its program */
};

/* From PROGRAM [ARG...]; under --shell the words are joined into one shell command. */
MUST_USE struct error *subject_init(struct subject *subject, const struct plan *plan,
                                    char **operands);
/* From a 'CMD' in one word. */
MUST_USE struct error *subject_init_command(struct subject *subject, const struct plan *plan,
                                            const char *command);
struct runner_setup subject_setup(const struct subject *subject,
                                  const struct measure_options *options, struct input *input,
                                  struct results *results);
void subject_deinit(struct subject *subject);

/* Makes the plan's warm-ups and runs, with progress. What was measured stays even on an error. */
MUST_USE struct error *measure_subject(const struct subject *subject,
                                       const struct measure_options *options, struct input *input,
                                       struct results *results, struct runner_tally *tally);
/* The exit status after a signal; else STATUS_NO if TROUBLED. */
int status_after(bool troubled);

/* Settles where the results go, and checks every path. *FALLBACK holds the default's name. SUBJECT
 * may be NULL. */
MUST_USE struct error *choose_output(struct measure_options *options, const char *name,
                                     const struct subject *subject, char **fallback);
/* WHAT completes "... saved in FILE". */
MUST_USE struct error *save_and_report(const struct measure_options *options,
                                       const struct results *results, const char *what);
/* All of the above, for PROGRAM [ARG...]. */
MUST_USE struct error *measure_program(struct measure_options *options, char **operands,
                                       int *status);
