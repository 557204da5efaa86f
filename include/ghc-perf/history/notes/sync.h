/*
 * Sharing stored results through a git remote. Only NOTES_WHOLE and NOTES_LINES are ever written,
 * both in this repository and in the remote.
 */
#pragma once

#include "ghc-perf/git/repository.h"

/* These count the commits whose notes a merge changes. */
struct merge_counts {
    size_t received; /* in our refs */
    size_t sent;     /* in the remote's, once the merge is pushed */
};

/* Fetches the notes of REMOTE and merges them into ours. If PUSH, the remote gets the merge too. */
MUST_USE struct error *notes_sync(const struct repository *repository, const char *remote,
                                  bool push, struct merge_counts *counts);
/* The part of REMOTE that may be shown. A URL can hold a token, which must not get into a log. */
const char *remote_title(const char *remote);
