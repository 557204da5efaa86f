/* What `suite` and `nofib` have in common: their outputs, resuming, and where they measure. */
#pragma once

#include "cli/measuring.h"
#include "ghc-perf/cluster/cluster.h"

struct session_options {
    bool list, resume;
    const char *slurm; /* The options of sbatch, or NULL to measure here. */
};

/* They fill a struct session_options. */
extern const struct option_spec session_options[];

/* Prints the names of the selected benchmarks, and of the build. */
MUST_USE struct error *list_benchmarks(const struct suite *suite,
                                       const struct selection *selection);
/* Returns a group with no sessions yet, which reports to the console. */
struct session_group group_on_console(const struct measure_options *options,
                                      const struct selection *selection);

/*
 * Measures the group, whose sessions each have their destination as `save_data`. It sets *STATUS,
 * and *WHAT to the start of "WHAT saved in FILE", for the caller to free. If that stays NULL, there
 * is nothing to save, as on a node of a cluster. There may be something even after an error.
 */
MUST_USE struct error *measure_sessions(struct session_group *group,
                                        const struct session_options *options, int *status,
                                        char **what);
