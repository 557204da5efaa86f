/* Builds a program that is given as a source (ghc/build/source.h), before it is measured. */
#pragma once

#include "ghc-perf/ghc/build/identity.h"
#include "ghc-perf/ghc/build/recipe.h"
#include "ghc-perf/run/launch.h"
#include "ghc-perf/run/plan.h"

/* See struct recipe. */
struct compile_options {
    char **usual_folder; /* Unless it is NULL, it gets that of the built_program. */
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

/* See struct recipe. */
struct trial_request {
    const char *source, *ghc;
    bool for_profile;
    struct build_trial trial;
    double timeout; /* In seconds for each tool, or 0 for none. */
};

/*
 * Makes a trial build. The tools print to BASE's stderr, and BASE gets the variables that the
 * program needs. BUILT needs its deinit even after a failure.
 */
MUST_USE struct error *compile_trial(const struct trial_request *request, struct launch *base,
                                     struct built_program *built);
/* Runs a tool as a build would, and adds its stdout to OUT; if that is NULL, to BASE's stderr. */
MUST_USE struct error *compile_ask(const struct launch *base, char *const *words,
                                   struct strbuf *out);
/* Initialises IDENTITY with the compiler of the command GHC, and with its libraries. */
void compile_identify(const struct launch *base, const struct strvec *ghc,
                      struct compiler_identity *identity);
