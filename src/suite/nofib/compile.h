/* Compiles one benchmark of nofib as nofib-run does: a module at a time, each of them measured. */
#pragma once

#include "ghc-perf/results/results.h"
#include "suite/nofib/program.h"

/*
 * Builds BENCHMARK in its mirror, which is the folder of BASE, and runs its boot script. The tools
 * print to BASE's descriptors. FIGURES gets the rows that belong in the benchmark's batch.
 */
MUST_USE struct error *nofib_compile(const struct benchmark *benchmark, const struct launch *base,
                                     struct results *figures);
