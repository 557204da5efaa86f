/* Starting the program once, waiting for it, and reading what the kernel says that it used. */
#pragma once

#include "ghc-perf/run/spawner_protocol.h"

struct program {
    const char *path;
    char **arguments, **environment;
    int streams[STANDARD_STREAMS]; /* With -1 the program inherits the spawner's. */
    struct spawn_request request;
    const struct injection *injection; /* NULL unless RTS flags are to be injected. */
};

void run_program(const struct program *program, struct spawn_outcome *outcome);
