/* The command of --prepare, which is run, unmeasured, before every run of the program. */
#pragma once

#include "ghc-perf/run/pass.h"

/* All zeroes stands for a plan without --prepare. */
struct preparation {
    struct pass *pass;
    bool is_fresh; /* The command has been run, and no run of any program has followed it. */
};

/* Starts the plan's --prepare, if it has one, and runs it for the first time. */
MUST_USE struct error *preparation_init(struct preparation *preparation, struct job *job);
/* Also ends the processes that the command left running, such as a server. */
void preparation_deinit(struct preparation *preparation);
/* Runs the command, unless that was just done, and checks what it did to the job's program. */
MUST_USE struct error *preparation_run(struct preparation *preparation, struct job *job);
