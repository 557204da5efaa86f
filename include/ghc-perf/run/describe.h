/* The context rows that open a measured batch. */
#pragma once

#include "ghc-perf/run/collector.h"

/* COMMAND is the command as the user would type it. */
void job_describe(struct job *job, const char *command);
/* What the executable says of its GHC runtime. */
void job_describe_runtime(struct job *job);
