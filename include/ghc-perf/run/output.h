/*
 * Where the stdout and stderr of a run go. Most often the program writes straight to their
 * destination. A stream passes through us if it is compared with a file, or if the runtime's
 * report or the compiler's timings have to be taken out of it.
 */
#pragma once

#include "ghc-perf/ghc/rts/report_filter.h"
#include "ghc-perf/ghc/trace/timings.h"
#include "ghc-perf/run/expectation.h"
#include "ghc-perf/run/launch.h"

/* A further descriptor to serve while the program runs, such as a sampler's. */
struct watch {
    int fd;
    void (*ready)(void *data); /* It is called when FD is readable. NULL means no watch. */
    void *data;
};

struct output_setup {
    const struct launch *launch; /* It gives the folder, and the descriptors for "inherit". */
    const char *target;          /* The value of --stdout, or NULL. */
    struct expectation expected_stdout;
    struct expectation expected_stderr; /* What comes as it is expected is not passed on. */
    bool stdout_is_taken;               /* See struct plan. */
    struct report_filter *filter;       /* The filter for stderr, or NULL to leave stderr alone. */
    struct timings_filter *timings;     /* The filter for both streams, or NULL. */
    void (*before_write)(void);         /* It is called before we pass output on. It may be NULL. */
};

/* Any of its descriptors may be -1. */
struct output {
    struct output_setup setup;
    int child_stdout, child_stderr; /* For the program. With -1 it gets those of its launch. */
    int stdout_pipe, stderr_pipe;   /* Our ends of the streams that pass through us. */
    int copy;                       /* Where stdout goes after it has passed through us. */
    int write_errno;                /* Set if that is a file, and writing to it failed. */
};

/* If it fails, it leaves OUTPUT closed. Closing an output twice does no harm. */
MUST_USE struct error *output_open(struct output *output, const struct output_setup *setup);
void output_close(struct output *output);

/* Whether each run needs streams of its own, so that runs cannot share a request to the spawner. */
bool output_needs_each_run(const struct output_setup *setup);
/* Closes our copies of the program's descriptors, once they have been sent to the spawner. */
void output_close_child_ends(struct output *output);
/*
 * Reads the pipes until the spawner's SOCKET is readable. A signal to stop is sent on to SPAWNER.
 */
void output_pump(struct output *output, int socket, int spawner, const struct watch *watch);
/* Reads what the pipes hold now, without waiting for more. */
void output_drain(struct output *output);
/* Passes on all that the filters hold back. The expectations in `setup` can then be judged. */
void output_flush(struct output *output);
/* Fails if stdout could not be copied to the file that --stdout names. */
MUST_USE struct error *output_check_saved(const struct output *output);
