/* A scan, NAME=a,b,c, turns a command that holds {NAME} into one command for each of the values. */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strvec.h"

/*
 * Applies SCAN to COMMANDS, and likewise to OUTPUTS, the files for their results. It is an error if
 * no command holds {NAME}. A list stops growing soon after it has more than MOST entries, as the
 * caller is going to refuse it.
 */
MUST_USE struct error *scan_expand(const char *scan, size_t most, struct strvec *commands,
                                   struct strvec *outputs);
