/* The option --slurm, for the commands that have it. */
#pragma once

#include "ghc-perf/cluster/cluster.h"

/* The option's row. Its field is a const char *, which is "" if the option has no value. */
#define SLURM_OPTION(offset)                                                                       \
    {                                                                                              \
        "slurm", 0, "[SBATCH-OPTIONS]", option_optional_text, offset,                              \
            "measure on the nodes of a Slurm cluster that shares this folder, and only what is "   \
            "missing"                                                                              \
    }

/* Returns a request that reports to the console. If OPTIONS is NULL, it has no task. */
struct cluster_request slurm_request(const char *options, bool quiet);
