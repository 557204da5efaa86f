/* Traces the program from its start until RTS flags have been injected into it, and no longer. */
#pragma once

#include "run/spawner/run.h"

/* The child calls this before its exec, in the place of setting its signal mask. */
void tracing_ask(void);
/* The spawner calls this once it has started PID for PROGRAM. */
void tracing_begin(const struct program *program, long pid);
/*
 * Deals with a stop of PID, whose STATUS is the si_status of waitid, and resumes it. Returns false
 * if PID is not being traced.
 */
bool tracing_serve(long pid, int status);
/* Ends the run's tracing. Returns false if the program ran without its flags. */
bool tracing_end(void);
