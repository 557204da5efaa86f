/* The three ways to build. GHC is the compiler's command: its program, then the user's flags. */
#pragma once

#include "ghc-perf/ghc/build/recipe.h"

/* Asks the compiler PROGRAM for its version, which the caller frees. */
MUST_USE struct error *compiler_version(const struct recipe *recipe, char *program, char **version);

MUST_USE struct error *build_with_ghc(const struct recipe *recipe, const struct strvec *ghc,
                                      struct built_program *built);
/* GHC is empty if the choice of compiler is left to the project. */
MUST_USE struct error *build_with_cabal(const struct recipe *recipe, const struct strvec *ghc,
                                        struct built_program *built);
/* Runs the command of the recipe's trial. */
MUST_USE struct error *build_with_command(const struct recipe *recipe, const struct strvec *ghc,
                                          struct built_program *built);
