/*
 * The three-way merge of the two notes of one commit, when both sides have changed them.
 *
 * Equal lines can be different samples, so git's own strategies either repeat samples or drop some.
 * This merge treats the two notes differently:
 *
 * - The batches in records can be recognised, so a batch that both sides added is kept once.
 * - Most lines are derived from the records, and are derived again from the merged records.
 * - The other lines, such as those of GHC's test driver, are independent of any record. They are
 *   counted, and the additions and removals of each side are applied to the count.
 */
#pragma once

#include "history/notes/versions.h"

/* Appends the two merged notes to MERGED. The commit's notes must have been read into VERSIONS. */
MUST_USE struct error *note_merge(const struct notes_versions versions[NOTES_KINDS],
                                  struct strbuf merged[NOTES_KINDS]);
