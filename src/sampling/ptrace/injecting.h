/* Injects RTS flags into the runs that the tracer follows, as the spawner does into all others. */
#pragma once

#include <sys/types.h>

#include "ghc-perf/ghc/rts/injection.h"

/* The owner sets the first two fields, and zeroes the rest. */
struct injecting {
    const struct injection *injection; /* With NULL, nothing is ever done. */
    pid_t spawner;
    struct injector injector; /* That of the present run. Its pid is 0 between runs. */
    bool missed;              /* An earlier run went without its flags. */
};

/* These report the stops of every process, of which only a run's first gets the flags. */
void injecting_at_exec(struct injecting *injecting, pid_t pid);
void injecting_at_exit(struct injecting *injecting, pid_t pid);
/* Returns whether the SIGTRAP was ours, and so must not be delivered. */
bool injecting_at_trap(struct injecting *injecting, pid_t pid);
/* Whether any run so far went without its flags. */
bool injecting_missed(const struct injecting *injecting);
