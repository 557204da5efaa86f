/* One run of the program. */
#pragma once

#include "ghc-perf/run/spawner_protocol.h"

struct program {
    const char *path;
    char **arguments, **environment;
    int streams[3]; /* -1 to leave ours */
    struct spawn_request request;
};

void run_program(const struct program *program, struct spawn_outcome *outcome);
