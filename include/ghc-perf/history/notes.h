/* Reading and writing git notes. */
#pragma once

#include "ghc-perf/history/commits.h"

#define NOTES_LINES "refs/notes/perf"
#define NOTES_CI_LINES "refs/notes/ci/perf"
#define NOTES_WHOLE "refs/notes/ghc-perf"

/* The notes of a list of commits, from one run of git. All zeroes is a closed one. */
struct note_reader {
    struct subprocess process;
    ARRAY(uint32_t) places; /* of the commits that have a note, in the order of reading */
    size_t next;
    struct strbuf note;
};

MUST_USE struct error *note_reader_open(struct note_reader *reader,
                                        const struct repository *repository, const char *ref,
                                        const struct commits *commits, bool newest_first);
/* Sets reader->note, and *PLACE to its commit's; or *PLACE to NO_COMMIT after the last. */
MUST_USE struct error *note_reader_next(struct note_reader *reader, uint32_t *place);
void note_reader_close(struct note_reader *reader);

/* Adds the note of one commit to OUT; nothing if it has none. */
MUST_USE struct error *note_read(const struct repository *repository, const char *ref,
                                 const char *id, struct strbuf *out);
/* Adds TEXT to NOTE, on lines of its own. */
void note_add_lines(struct strbuf *note, struct span text);
/* Makes TEXT, unless it is empty, the commit's note. Only under the store's lock, and on a copy of
 * a ref. */
MUST_USE struct error *note_write(const struct repository *repository, const char *ref,
                                  const char *id, struct span text);
