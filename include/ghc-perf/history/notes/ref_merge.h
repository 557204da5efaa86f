/* Merging another clone's notes with ours, commit by commit. */
#pragma once

#include "ghc-perf/history/notes/notes.h"

/* How many commits' notes in the merge differ from ours, and from theirs. */
struct merge_counts {
    size_t received, sent;
};

/* Fills MERGED, which is empty, with commits that descend from both sides. No ref moves. */
MUST_USE struct error *notes_merge(const struct repository *repository,
                                   const struct notes_tips *ours, const struct notes_tips *theirs,
                                   struct notes_tips *merged, struct merge_counts *counts);
