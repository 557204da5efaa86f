/* Finds the benchmarks of a nofib tree, by following SUBDIRS from Makefile to Makefile. */
#pragma once

#include "ghc-perf/suite/nofib.h"
#include "suite/nofib/makefile.h"

const char *nofib_mode_name(enum nofib_mode mode);
/* Reads the Makefile of the folder NAME in TREE. */
MUST_USE struct error *tree_read_makefile(const char *tree, const char *name, enum nofib_mode mode,
                                          struct makefile *makefile);
/*
 * Adds the name of each benchmark of the choice to NAMES, once, or else to SKIPPED if the choice
 * leaves it out. TREE is the path of the choice's tree.
 */
MUST_USE struct error *tree_list(const char *tree, const struct nofib_choice *choice,
                                 struct strvec *names, struct strvec *skipped);
