/* Running a helper program, such as git or valgrind, for what it prints. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strbuf.h"

struct subprocess {
    const char *name;
    pid_t pid;
    FILE *output;    /* The caller reads the program's stdout here. */
    int stderr_file; /* A temporary file that collects its stderr. */
};

/* Starts ARGV with INPUT as all of its stdin. */
MUST_USE struct error *subprocess_open(char *const *argv, struct span input,
                                       struct subprocess *process);
/* Waits for the program. Any status but 0 is an ERROR_HELPER_FAILED, which quotes its stderr. */
MUST_USE struct error *subprocess_close(struct subprocess *process);
/* Runs ARGV to its end, and adds its stdout to OUT. */
MUST_USE struct error *subprocess_capture(char *const *argv, struct span input, struct strbuf *out);
/* Does the same, but gives the program these environment VARIABLES and not ours. */
MUST_USE struct error *subprocess_capture_with(char *const *argv, char *const *variables,
                                               struct span input, struct strbuf *out);
/* Runs a short job that must not stop halfway. It goes on even if our process group is killed. */
MUST_USE struct error *subprocess_complete(char *const *argv, struct span input);
/* Starts ARGV in a session of its own, reading INPUT and printing nowhere. The caller waits. */
MUST_USE struct error *subprocess_detach(char *const *argv, int input, pid_t *pid);
