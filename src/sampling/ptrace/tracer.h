/*
 * The process that samples by ptrace. It is apart from ghc-perf so that the program never waits
 * on a stalled output, and so that Ctrl-Z reaches the program while ghc-perf is stopped too.
 */
#pragma once

#include "ghc-perf/sampling/sampler.h"

struct tracer_request {
    enum { TRACER_BEGIN, TRACER_END, TRACER_SAVE } kind;
    double cpu_seconds; /* of the run that ended */
};

/* The reply to TRACER_SAVE is the profile of this benchmark as TSV, with warnings as context. */
#define TRACER_BENCHMARK "traced"
#define TRACER_WARNING "warning"

/*
 * Traces PID, and writes to SOCKET an int: 0, or the errno of the refusal. Then it serves requests
 * until TRACER_SAVE or the end of the socket. PID's own program is sampled unless it is a SPAWNER.
 */
NORETURN void tracer_main(int socket, const struct sampling_plan *plan, pid_t pid, bool spawner);
