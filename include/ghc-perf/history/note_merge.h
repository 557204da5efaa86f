/*
 * The three-way merge of the two notes of one commit. git's own ways to merge notes repeat
 * samples, or drop some, since equal lines can be different samples.
 */
#pragma once

#include "ghc-perf/history/notes.h"

/*
 * One notes ref at some time. It is either a commit of that ref, or, where two sides have several
 * nearest common ancestors, the merge of those. All zeroes has no notes.
 */
struct notes_version {
    struct note_list list;
    struct strbuf note;                        /* of the commit that is being merged */
    struct notes_version *left, *right, *base; /* of a merge; else NULL */
};

/* RECORDS and LINES are merges, whose notes are loaded. This adds their outcomes to MERGED. */
MUST_USE struct error *note_merge(const struct notes_version *records,
                                  const struct notes_version *lines,
                                  struct strbuf merged[NOTES_KINDS]);
