/*
 * A stand-in for the tree, in which one benchmark can be built and run without harm to the tree.
 * It has a copy of the benchmark's folder, at the same path as in the tree, so that the compiler
 * sees the file names that it would there. All else in the folders above is a link into the tree.
 */
#pragma once

#include "ghc-perf/base/error.h"

/* Creates the folder MIRROR, for the benchmark NAME of TREE. Both paths are absolute. */
MUST_USE struct error *mirror_create(const char *mirror, const char *tree, const char *name);
