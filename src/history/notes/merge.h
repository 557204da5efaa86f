/*
 * The three-way merge of the two notes of one commit. git's own ways to merge notes repeat
 * samples, or drop some, since equal lines can be different samples.
 */
#pragma once

#include "history/notes/versions.h"

/* Adds the outcome for the notes that are loaded in the VERSIONS of each ref to MERGED. */
MUST_USE struct error *note_merge(const struct notes_versions versions[NOTES_KINDS],
                                  struct strbuf merged[NOTES_KINDS]);
