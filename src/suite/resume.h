/* --resume: deciding which of a suite's earlier results are still valid, and can be kept. */
#pragma once

#include "ghc-perf/git/source_state.h"
#include "ghc-perf/suite/suite.h"

/*
 * Returns a hash of all that decides how BENCHMARK is measured, except for its number of runs. The
 * caller frees it. Results store it, so a change to its recipe makes all of them look outdated.
 */
char *resume_settings(const struct suite *suite, const struct benchmark *benchmark);

struct resumption {
    const struct suite *suite;
    unsigned repeat;            /* Unless it is 0, it overrides each benchmark's number of runs. */
    const struct interner *due; /* The benchmarks that will be measured unless they are kept. */
    bool build_failed;
    const struct repository *repository;
    const struct source_state *source; /* The code that is checked out now. */
    const struct warner *warner;
};

/*
 * Adds the names of the benchmarks of EARLIER that are still valid. A benchmark that is due is
 * valid if it was measured whole, and exactly as it would be now. Any other is valid unless it was
 * measured on other code, or is now skipped.
 */
void resume_find_valid(const struct resumption *resumption, const struct results *earlier,
                       struct interner *valid);
/* Fails if results that have just ARRIVED are of another compiler than the suite has for them. */
MUST_USE struct error *resume_check_compilers(const struct suite *suite,
                                              const struct results *arrived);
/* Copies the benchmarks that KEPT names from EARLIER to RESULTS. */
void resume_copy(const struct results *earlier, const struct interner *kept,
                 struct results *results);
