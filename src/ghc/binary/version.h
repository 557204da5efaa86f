/* Finds out which version of GHC built an executable that holds the runtime. */
#pragma once

#include "ghc-perf/linux/elf_file.h"

/* Whether TEXT looks like "9.6" or "9.6.6". */
bool is_ghc_version(struct span text);
/* STRINGS are the file's constants. Returns the version for the caller to free, or NULL. */
char *ghc_version_in(const struct elf_file *file, struct span strings);
