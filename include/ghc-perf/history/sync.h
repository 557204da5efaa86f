/* Exchanging the notes with a remote. git's own ways to merge them repeat samples, or drop some. */
#pragma once

#include "ghc-perf/history/git.h"

/* Adds what REMOTE has to our notes, and then, if PUSH, gives it the whole. */
MUST_USE struct error *notes_sync(const struct repository *repository, const char *remote,
                                  bool push);
