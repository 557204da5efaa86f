/* Files of C and the like, objects and libraries that the user names among GHC's flags. */
#pragma once

#include "ghc-perf/ghc/build/recipe.h"

/* Moves such files from FLAGS to INPUTS. Returns whether the program links any foreign code. */
bool take_foreign_inputs(struct strvec *flags, struct strvec *inputs);
/*
 * Compiles the sources among INPUTS into FOLDER, with the command that COMMON starts. Adds all that
 * is to be linked to OBJECTS.
 */
MUST_USE struct error *compile_foreign_inputs(const struct recipe *recipe,
                                              const struct strvec *common,
                                              const struct strvec *inputs, const char *folder,
                                              struct strvec *objects);
