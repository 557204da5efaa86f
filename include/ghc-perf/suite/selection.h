/* Which of a suite's benchmarks are to be measured: --only, --shard and --no-build. */
#pragma once

#include "ghc-perf/suite/suite.h"

/* One of several parts of a suite. The parts take the wanted benchmarks in turn. */
struct shard {
    uint64_t number, count; /* The number is from 1 to the count. Both are 0 for the whole suite. */
};

/* All zeroes selects everything. */
struct selection {
    struct strvec only; /* Names or globs. If there are none, every benchmark is wanted. */
    struct shard shard;
    bool no_build;
};

/* Sets a struct shard from K/N. */
option_setter option_shard;
/* INDEX is the place of a benchmark or a commit among all that are to be shared out. */
bool shard_holds(struct shard shard, size_t index);

/*
 * Adds the names of the selected benchmarks, without the build. It fails if --only matches nothing.
 */
MUST_USE struct error *selection_list(const struct selection *selection, const struct suite *suite,
                                      struct strvec *names);
/*
 * Whether the build's figures go in the results. Every shard builds, but only the first records it.
 */
bool selection_records_build(const struct selection *selection, const struct suite *suite);
