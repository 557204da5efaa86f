/* Builds a program that is given as a source (ghc/build/source.h), before it is measured. */
#pragma once

#include "ghc-perf/run/launch.h"
#include "ghc-perf/run/plan.h"

/* See struct recipe. */
struct compile_options {
    bool for_profile, verbose;
    const struct warner *warner; /* It may be NULL. */
};

/*
 * If WORDS start with a source, this builds it and puts the executable in its place. BASE then gets
 * the variables that the program needs, and *DESCRIPTION says how it was built. Otherwise that is
 * NULL, and nothing changes.
 */
MUST_USE struct error *compile_program(struct strvec *words, struct launch *base,
                                       const struct plan *plan, struct compile_options options,
                                       char **description);
