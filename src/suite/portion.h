/*
 * Measures the benchmarks of a group of sessions on this machine, a portion at a time. Those of a
 * portion that come from nofib are built side by side, and only then is any of them run. So no run
 * shares the machine with a build, and an interruption loses the builds of one portion at most.
 */
#pragma once

#include "ghc-perf/suite/session.h"

struct receiver {
    /* PARTS has the benchmark's batch for each session. It may take them over. */
    struct error *(*receive)(void *data, const char *name, struct results *parts);
    void *data;
};

/* Every session's suite must have all of NAMES. */
MUST_USE struct error *portions_measure(const struct session_group *group,
                                        const struct strvec *names, struct receiver receiver);
