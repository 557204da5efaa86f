/* Reading and writing git notes. */
#pragma once

#include "ghc-perf/base/strvec.h"
#include "ghc-perf/git/commits.h"

#define NOTES_LINES "refs/notes/perf"
#define NOTES_CI_LINES "refs/notes/ci/perf"
#define NOTES_WHOLE "refs/notes/ghc-perf"

/* The two refs that hold our results: whole records, and GHC's lines of the same samples. */
enum notes_kind { KIND_RECORDS, KIND_LINES, NOTES_KINDS };
extern const char *const notes_refs[NOTES_KINDS];

/* The commit that each ref names, or NULL. */
struct notes_tips {
    char *of[NOTES_KINDS];
};

void notes_tips_read(struct notes_tips *tips, const struct repository *repository);
bool notes_tips_equal(const struct notes_tips *a, const struct notes_tips *b);
void notes_tips_deinit(struct notes_tips *tips);
#define AUTO_NOTES_TIPS(name) AUTO(notes_tips_deinit) struct notes_tips name = {0}

/* The notes of a list of commits, from one run of git. All zeroes is a closed one. */
struct note_reader {
    struct subprocess process;
    ARRAY(uint32_t) places; /* of the commits that have a note, in the order of reading */
    size_t next;
    struct strbuf note;
};

/* If not NULL, WANTED says for each commit whether its note is to be read. */
MUST_USE struct error *note_reader_open(struct note_reader *reader,
                                        const struct repository *repository, const char *ref,
                                        const struct commits *commits, const bool *wanted,
                                        bool newest_first);
/* Reads these blobs instead, one to a line. The places then count them. */
MUST_USE struct error *note_reader_open_blobs(struct note_reader *reader,
                                              const struct repository *repository,
                                              struct span blobs);
/* Sets reader->note, and *PLACE to its commit's; or *PLACE to NO_COMMIT after the last. */
MUST_USE struct error *note_reader_next(struct note_reader *reader, uint32_t *place);
void note_reader_close(struct note_reader *reader);

/* Adds the note of one commit to OUT; nothing if it has none. */
MUST_USE struct error *note_read(const struct repository *repository, const char *ref,
                                 const char *id, struct strbuf *out);
/* Adds TEXT to NOTE, on lines of its own. */
void note_add_lines(struct strbuf *note, struct span text);

/* All the notes at one commit of a notes ref. All zeroes is none. */
struct note_list {
    struct interner commits; /* numbers the blobs */
    struct strvec blobs;
};

MUST_USE struct error *note_list_load(struct note_list *list, const struct repository *repository,
                                      const char *tip);
void note_list_deinit(struct note_list *list);
/* The blob of the note on the commit ID; "" if there is none. */
const char *note_list_blob(const struct note_list *list, const char *id);

/* These add one change to EDITS. An empty BLOB or TEXT removes the note. */
void notes_edit_blob(struct strbuf *edits, const char *id, const char *blob);
void notes_edit_text(struct strbuf *edits, const char *id, struct span text);
/*
 * Makes a commit of notes: PARENT with these EDITS, and with MERGED as a second parent. Either may
 * be NULL. No ref moves, and no lock is taken. The caller frees *TIP.
 */
MUST_USE struct error *notes_commit(const struct repository *repository, const char *parent,
                                    const char *merged, struct span edits, char **tip);
