/* Whether the user's checkout is what its commit says. */
#pragma once

#include "ghc-perf/git/repository.h"

/*
 * Sets *DIRT, for the caller to free, to a phrase that names what differs; or NULL if nothing
 * does. Files that ghc-perf wrote do not count, nor do the NULL-terminated OURS.
 */
MUST_USE struct error *uncommitted_changes_find(const struct repository *repository,
                                                char *const *ours, bool untracked_too,
                                                char **changes);
/* Whether ghc-perf wrote the file at PATH, or it is among the NULL-terminated OURS. */
bool file_is_ours(const char *path, char *const *ours);
