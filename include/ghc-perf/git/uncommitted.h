/*
 * Whether the user's checkout differs from HEAD. Results and pages that ghc-perf wrote are no
 * source code, so they never count as a difference.
 */
#pragma once

#include "ghc-perf/git/repository.h"

/*
 * Sets *CHANGES to a phrase such as "Main.hs is changed", for the caller to free, or to NULL if
 * nothing differs. The files in the NULL-terminated list IGNORED do not count.
 */
MUST_USE struct error *uncommitted_changes_find(const struct repository *repository,
                                                char *const *ignored, bool untracked_too,
                                                char **changes);
/* Whether the file at PATH starts like one that ghc-perf writes. */
bool file_is_our_output(const char *path);
