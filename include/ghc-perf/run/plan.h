/* How a command is to be measured. All zeroes is the default; texts are borrowed. */
#pragma once

#include "ghc-perf/base/option.h"
#include "ghc-perf/base/strvec.h"
#include "ghc-perf/ghc/rts/route.h"

struct plan {
    const char *name;
    unsigned repeat; /* 0 if not given */
    unsigned warmup;
    double timeout;
    const char *prepare;
    const char *stdin_path;
    const char *stdout_target; /* "inherit", "null", "pipe" or a file */
    const char *expected_stdout;
    const char *metrics_path;
    const char *shell;
    const char *cpus;
    struct strvec events; /* one name each */
    struct strvec params; /* KEY=VALUE */
    enum rts_mode rts;
    bool default_events;
    bool passes;
    bool cachegrind;
    bool require_events;
    bool ignore_failure;
    bool no_aslr;
    bool stdout_is_taken; /* our stdout carries data, so the program's goes to stderr */
};

extern const struct option_spec plan_options[];

void plan_deinit(struct plan *plan);
/* The file that --stdout names, or NULL. */
const char *plan_stdout_file(const struct plan *plan);
/* The words that run COMMAND, a 'CMD' as the user typed it: by the shell, or split by quoting. */
MUST_USE struct error *plan_words(const struct plan *plan, const char *command,
                                  const struct warner *warner, struct strvec *words);
/* Discards the program's output unless the user chose otherwise. TAKEN is for stdout_is_taken. */
void plan_hide_stdout(struct plan *plan, bool taken);
/* Whether the program's output may appear on our terminal. */
bool plan_shares_terminal(const struct plan *plan);
/* Refuses a file that is written and has a second role too. Any of the paths may be NULL. */
MUST_USE struct error *plan_check_files(const struct plan *plan, const char *program,
                                        const char *output, const char *page);
