/* Runs the suite's benchmarks in several builds at once, so that their times compare well. */
#pragma once

#include "history/measuring/build.h"

/*
 * Runs each benchmark in all the builds that are not broken, interleaved, and adds to their
 * results. ONLY names the one benchmark to run, or is NULL. REPEAT is the number of runs, or 0 for
 * as many as the suite says. A benchmark that fails is counted in its build, and is not an error.
 */
MUST_USE struct error *benchmarks_run(struct build *const *builds, size_t count,
                                      const struct measurer *measurer, const char *only,
                                      unsigned repeat);
