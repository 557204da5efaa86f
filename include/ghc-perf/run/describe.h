/* The context rows that open a measured batch, and say what was measured, where and how. */
#pragma once

#include "ghc-perf/run/job.h"

/* Describes the command, the machine and the plan. COMMAND is as the user would type it. */
void job_describe(struct job *job, const char *command);
/* Adds what the executable says about its GHC runtime. */
void job_describe_runtime(struct job *job);
