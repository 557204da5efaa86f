/*
 * A plan says how a command is to be measured. It holds the options of `run`, which are also the
 * settings of a suite's benchmark. All zeroes is the default plan. It borrows its texts, but owns
 * its lists. Its paths are as the user gave them, and start at the command's working folder.
 */
#pragma once

#include "ghc-perf/base/option.h"
#include "ghc-perf/base/strvec.h"
#include "ghc-perf/ghc/rts/route.h"

struct plan {
    const char *name;
    unsigned repeat; /* It is 0 if it was not given. */
    unsigned warmup;
    double timeout; /* In seconds, or 0 for none. */
    const char *prepare;
    const char *stdin_path;
    const char *stdout_target; /* "inherit", "null", "pipe", a file, or NULL. */
    const char *expected_stdout;
    const char *metrics_path;
    const char *shell;
    const char *cpus;
    const char *rts_flags;
    const char *harness;  /* Its name, or "" to go by the program, or NULL without --harness. */
    const char *ghc;      /* The compiler and its flags, for a program that is given as a source. */
    struct strvec cabal;  /* Each is a target of --cabal. */
    struct strvec events; /* Each is the name of one event. */
    struct strvec params; /* Each is KEY=VALUE. */
    enum rts_mode rts;
    bool gc_trace;
    bool ghc_timings;
    bool default_events;
    bool passes;
    bool cachegrind;
    bool require_events;
    bool ignore_failure;
    bool no_aslr;
    bool needs_fixed_work; /* The command has no use for a program whose harness sets the pace. */
    bool stdout_is_taken;  /* Our stdout carries data, so the program's stdout goes to stderr. */

    /* No option sets the rest, which are the rules of nofib. */
    const char *expected_stderr;
    bool ignores_line_breaks; /* CR and LF do not count where output is checked. */
    bool runs_ghc;            /* The program is GHC, or a script that passes its arguments on. */
    bool sizes_text;          /* The executable's size is that of its code and constants. */
};

extern const struct option_spec plan_options[];

void plan_init_copy(struct plan *plan, const struct plan *original);
void plan_deinit(struct plan *plan);
/* Returns the file that --stdout names, or NULL. */
const char *plan_stdout_file(const struct plan *plan);
/*
 * Adds the words that run COMMAND, which is one text as the user typed it. They start the plan's
 * shell if it has one. Otherwise COMMAND is split by the shell's rules of quoting.
 */
MUST_USE struct error *plan_words(const struct plan *plan, const char *command,
                                  const struct warner *warner, struct strvec *words);
/*
 * Adds the commands that the OPERANDS of `ab` stand for. With --cabal each operand holds arguments,
 * and there is a command for each target with each operand.
 */
MUST_USE struct error *plan_commands(const struct plan *plan, char *const *operands,
                                     struct strvec *commands);
/* Discards the program's output unless the user chose otherwise. TAKEN is for stdout_is_taken. */
void plan_hide_stdout(struct plan *plan, bool taken);
/* Whether the program's output may appear on our terminal. */
bool plan_shares_terminal(const struct plan *plan);

/* The files of a measurement that its plan does not name. Any of them may be NULL. */
struct other_files {
    const char *program;
    const char *results;
    const char *flamegraph;
};

/*
 * Fails if a file that would be written also has another use, as the program or its input for
 * example. Relative paths start at FOLDER, or at our working folder if that is NULL.
 */
MUST_USE struct error *plan_check_files(const struct plan *plan, const char *folder,
                                        struct other_files others);
