/*
 * Reads wrapper scripts, like the one that GHC installs as `ghc`.
 *
 * A wrapper is a short shell script that provably does nothing but set variables, and then exec one
 * program with all of its arguments. A script with no #! line, as Hadrian writes them, may leave
 * out the word exec. Measuring a wrapper is the same as measuring the program behind it.
 */
#pragma once

#include "ghc-perf/base/span.h"
#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/base/system/process_env.h"

/*
 * Adds the start of the file at PATH to TEXT. Returns true if that is the whole file, which is
 * then short enough to be a wrapper.
 */
bool wrapper_read(const char *path, struct strbuf *text);
/* Returns the program that SCRIPT runs in ENV, for the caller to free; NULL if it is no wrapper. */
char *wrapper_target(struct span script, const struct process_env *env);
/*
 * The kernel cannot start a wrapper that has no #! line. If PATH is such a wrapper, this returns a
 * command for `sh -c` that does the same, for the caller to free. Otherwise it returns NULL.
 */
char *wrapper_shell_command(const char *path, const struct process_env *env);
