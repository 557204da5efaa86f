/* Shell scripts like the one that GHC installs as `ghc`. */
#pragma once

#include "ghc-perf/base/span.h"
#include "ghc-perf/base/strbuf.h"

/* Adds the start of the file at PATH to TEXT. False unless that is all of it, as of a wrapper. */
bool wrapper_read(const char *path, struct strbuf *text);
/*
 * The program that SCRIPT becomes, for the caller to free; or NULL unless the script provably
 * does nothing but set variables and exec it with all its arguments. A script with no #! line, as
 * Hadrian writes them, may leave out the exec.
 */
char *wrapper_target(struct span script);
/*
 * The kernel cannot start a wrapper that has no #! line. If PATH is one, this is a command for
 * `sh -c` that does the same, for the caller to free. Otherwise it is NULL.
 */
char *wrapper_shell_command(const char *path);
