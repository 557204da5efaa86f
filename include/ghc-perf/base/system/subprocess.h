/* Running a helper program, such as git or valgrind, for what it prints. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strbuf.h"

struct subprocess {
    const char *name;
    pid_t pid;
    FILE *output;
    int complaints; /* what it writes on stderr */
};

/* Starts ARGV with INPUT as all of its stdin. */
MUST_USE struct error *subprocess_open(char *const *argv, struct span input,
                                       struct subprocess *process);
/* Waits for it. A status other than 0 is an error, in the program's own words. */
MUST_USE struct error *subprocess_close(struct subprocess *process);
/* Both, adding its stdout to OUT. */
MUST_USE struct error *subprocess_capture(char *const *argv, struct span input, struct strbuf *out);
/* Runs a short job that must not stop halfway: it goes on even if our process group is killed. */
MUST_USE struct error *subprocess_complete(char *const *argv, struct span input);
/* Starts ARGV in a session of its own, reading INPUT and printing nowhere. The caller waits. */
MUST_USE struct error *subprocess_detach(char *const *argv, int input, pid_t *pid);
