/* Exchanging the notes with a remote. No ref but the two of our notes is written, here or there. */
#pragma once

#include "ghc-perf/history/notes/ref_merge.h"

/* Merges the notes of REMOTE with ours, and then, if PUSH, gives it the outcome. */
MUST_USE struct error *notes_sync(const struct repository *repository, const char *remote,
                                  bool push, struct merge_counts *moved);
/* REMOTE for a message. A URL may hold a token, which must not get into a log. */
const char *remote_title(const char *remote);
