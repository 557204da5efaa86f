/*
 * The three-way merge of our notes refs with another clone's. If only one side changed the notes of
 * a commit, that side's notes are taken. If both did, merge.h merges their contents.
 */
#pragma once

#include "ghc-perf/history/notes/sync.h"
#include "history/notes/refs.h"

/* Fills MERGED, which is empty, with tips that descend from both sides. No ref moves. */
MUST_USE struct error *notes_merge(const struct repository *repository,
                                   const struct notes_tips *ours, const struct notes_tips *theirs,
                                   struct notes_tips *merged, struct merge_counts *counts);
