/*
 * How results are stored in git. This header names the refs and reads their notes.
 *
 * A git note is a text that is attached to a commit. Each notes ref holds at most one note for each
 * commit, and has a history of its own. A measured commit has two notes, which are written
 * together:
 *
 * - Its note in NOTES_WHOLE holds records (records.h). A record is one line of JSON, which holds
 *   one addition of results with all their context, or the reason why the commit is broken.
 * - Its note in NOTES_LINES holds lines (lines.h), one for each sample, in the format of GHC's
 *   perf_notes.py. Most are derived from the records, but GHC's test driver may write others.
 *
 * NOTES_CI_LINES holds the lines of another machine, as the user fetched them. It is only read.
 * Every record and line has a scope (scope.h), and is compared only with others of that scope.
 *
 * Results are added by records_add, which writes both notes through store.h. sync.h exchanges the
 * two refs with a remote; it merges them by ref_merge.h, which leaves to merge.h each commit whose
 * notes both sides changed. docs/history.md describes the formats for users.
 */
#pragma once

#include "ghc-perf/git/commits.h"

#define NOTES_WHOLE "refs/notes/ghc-perf"
#define NOTES_LINES "refs/notes/perf"
#define NOTES_CI_LINES "refs/notes/ci/perf"

/* Reads many notes from a single run of git. All zeroes is a closed reader. */
struct note_reader {
    struct subprocess process;
    ARRAY(uint32_t) indexes; /* of the commits whose notes are read, in the order of reading */
    size_t next;             /* how many of those have been read */
    struct strbuf note;      /* the note that was read last */
};

/*
 * Starts to read the notes that COMMITS have in REF. WANTED says for each commit whether to read
 * its note, or is NULL to read them all.
 */
MUST_USE struct error *note_reader_open(struct note_reader *reader,
                                        const struct repository *repository, const char *ref,
                                        const struct commits *commits, const bool *wanted,
                                        bool newest_first);
/* Starts to read the blobs whose IDs are the lines of BLOBS. An index is then a line's number. */
MUST_USE struct error *note_reader_open_blobs(struct note_reader *reader,
                                              const struct repository *repository,
                                              struct span blobs);
/* Reads a note into reader->note. *INDEX gets its commit's index, or NO_COMMIT at the end. */
MUST_USE struct error *note_reader_next(struct note_reader *reader, uint32_t *index);
void note_reader_close(struct note_reader *reader);

/* Appends to OUT the note that the commit ID has in REF, if it has one. */
MUST_USE struct error *note_read(const struct repository *repository, const char *ref,
                                 const char *id, struct strbuf *out);
