/* Where one run's stdout and stderr go, and the reading of those that pass through us. */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/ghc/rts/report_filter.h"

/* Something else to attend to while the program runs. */
struct watch {
    int fd;
    void (*ready)(void *data); /* NULL if there is nothing */
    void *data;
};

struct output_setup {
    const char *target;          /* --stdout's value, or NULL */
    const struct span *expected; /* what stdout must be, or NULL */
    bool stdout_is_taken;
    struct report_filter *filter; /* for stderr, or NULL to leave it alone */
    void (*before_write)(void);   /* called before we pass anything on; may be NULL */
};

struct output {
    struct output_setup setup;
    int child_stdout, child_stderr; /* for the program; -1 to inherit ours */
    int stdout_pipe, stderr_pipe;   /* our ends, or -1 */
    int copy;                       /* where checked output goes on to, or -1 */
    int write_errno;                /* of the copy to a file */
    size_t matched;
    bool differs;
};

/* OUTPUT must be closed even if this fails. */
MUST_USE struct error *output_open(struct output *output, const struct output_setup *setup);
void output_close(struct output *output);

/* Whether a run has streams of its own, so that runs cannot share one request. */
bool output_needs_each_run(const struct output_setup *setup);
/* Closes the program's ends, once they are handed over. */
void output_started(struct output *output);
/* Reads the pipes until SOCKET is readable. A request to stop is passed on to the process HELPER.
 */
void output_pump(struct output *output, int socket, int helper, const struct watch *watch);
/* Reads what the pipes hold now. */
void output_drain(struct output *output);
MUST_USE struct error *output_check_saved(const struct output *output);
/* The line at which stdout left what was expected, or 0. */
size_t output_mismatch(const struct output *output);
