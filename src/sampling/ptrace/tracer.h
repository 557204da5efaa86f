/*
 * The tracer is the process that samples by ptrace. It is apart from ghc-perf so that the program
 * never waits on a stalled output, and so that Ctrl-Z reaches the program while ghc-perf is
 * stopped too. The two talk over a socket, in the structures below.
 */
#pragma once

#include "ghc-perf/sampling/sampler.h"

/* The tracer answers TRACER_BEGIN with an int, which is 0, once it is ready for the run. */
struct tracer_request {
    enum { TRACER_BEGIN, TRACER_END, TRACER_SAVE } kind;
    double cpu_seconds; /* With TRACER_END: those of the run that ended. */
};

/* The reply to TRACER_SAVE is a list of these, each followed by its text. */
struct tracer_message {
    enum {
        TRACER_WARNING,
        TRACER_ERROR,
        TRACER_WALKED, /* The profile has Haskell stacks. */
        TRACER_ROW,    /* A row of the profile. The text is its label without the benchmark. */
    } kind;
    size_t text_length;
    struct number value; /* That of a row. */
};

/*
 * Traces PID, and writes an int to SOCKET: 0, or the errno of the refusal. Then it serves requests
 * until TRACER_SAVE or the end of the socket. PID's own program is sampled unless it is a SPAWNER.
 * INJECTION, unless it is NULL, is made into each of the spawner's programs.
 * The tracer exits with status 0 unless it could not send the whole of its reply.
 */
NORETURN void tracer_main(int socket, const struct sampling_plan *plan, pid_t pid, bool spawner,
                          const struct injection *injection);
