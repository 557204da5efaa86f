/* Labels that differ in their bytes and not to the eye, as a Mac or a word processor leaves them.
 */
#pragma once

#include "ghc-perf/results/results.h"

/*
 * A label of ONE with a detached accent or an unusual space that OTHER, which may be ONE, has
 * written without; or NULL.
 */
const struct label_info *lookalike_find(const struct results *one, const struct results *other);
/* The part of that LABEL which holds the character. For the caller to free. */
char *lookalike_part(const struct label_info *label);
/* What to tell the user of it. For the caller to free. */
char *lookalike_warning(const struct label_info *label);
