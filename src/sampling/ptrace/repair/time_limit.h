/* The time-out of a system call, from its arguments or from the options of its socket. */
#pragma once

#include "ghc-perf/linux/arch.h"

struct time_limit {
    double seconds; /* INFINITY if the call has no time-out */
    long result;    /* what the call returns when it times out */
};

struct time_limit call_time_limit(const struct tracee *tracee, const struct system_call *call);
