/*
 * The two notes refs that ghc-perf writes, seen as git sees them. Each ref points to a commit, its
 * tip, whose tree has one file for each note. This module lists such trees and makes new ones.
 */
#pragma once

#include "ghc-perf/history/notes/notes.h"

enum notes_kind { KIND_RECORDS, KIND_LINES, NOTES_KINDS };
/* The name of the ref of each kind. */
extern const char *const notes_refs[NOTES_KINDS];

struct notes_tips {
    char *of[NOTES_KINDS]; /* the ID of each ref's tip, or NULL if the ref does not exist */
};

void notes_tips_read(struct notes_tips *tips, const struct repository *repository);
bool notes_tips_equal(const struct notes_tips *a, const struct notes_tips *b);
void notes_tips_deinit(struct notes_tips *tips);
#define AUTO_NOTES_TIPS(name) AUTO(notes_tips_deinit) struct notes_tips name = {0}

/* All the notes in one commit of a notes ref. All zeroes is the empty list. */
struct note_list {
    struct interner commits; /* the IDs of the commits that have a note */
    struct strvec blobs;     /* for each of those, the ID of its note's blob */
};

MUST_USE struct error *note_list_load(struct note_list *list, const struct repository *repository,
                                      const char *tip);
void note_list_deinit(struct note_list *list);
/* The ID of the blob of the note on the commit ID, or "" if it has no note. */
const char *note_list_blob(const struct note_list *list, const char *id);

/* Appends TEXT to NOTE, with whatever newlines it takes to put it on lines of its own. */
void note_add_lines(struct strbuf *note, struct span text);

/*
 * EDITS is a list of changes to notes, in the language of `git fast-import`. These two append the
 * change that replaces the note on the commit ID. An empty BLOB or TEXT removes the note.
 */
void notes_edit_blob(struct strbuf *edits, const char *id, const char *blob);
void notes_edit_text(struct strbuf *edits, const char *id, struct span text);
/*
 * Makes a commit for a notes ref by applying EDITS to PARENT. Either parent may be NULL. No ref
 * moves, and no lock is taken. *TIP gets the new commit's ID, for the caller to free.
 */
MUST_USE struct error *notes_commit(const struct repository *repository, const char *parent,
                                    const char *second_parent, struct span edits, char **tip);
