/*
 * The versions of one notes ref that a three-way merge needs: the two sides, and their merge base.
 *
 * Clones that sync with each other in turn can have several nearest common ancestors. As in git's
 * own recursive merge, the base is then the merge of those ancestors, which has a base of its own.
 * The versions thus form a graph. Its leaves are real commits of the ref, and every other version
 * is a virtual merge, which is never written to the repository.
 */
#pragma once

#include "history/notes/refs.h"

struct notes_version {
    size_t index;                                    /* in its struct notes_versions */
    const struct notes_version *left, *right, *base; /* the parts of a merge; NULL in a leaf */
    struct note_list list;                           /* the notes of a leaf */
    /*
     * How many times the lines of this version count in the base of the final merge. The lines of
     * a merge are those of its two sides, less those of its base, so a weight can be negative.
     */
    long weight;

    /* These two describe the note on the one commit that is being merged at present. */
    const char *blob;   /* "" if there is no note; NULL in a merge whose sides both changed it */
    struct strbuf note; /* the contents of a leaf's blob, once they have been read */
};

/* Each version comes after its parts. All zeroes is the empty list. */
struct notes_versions {
    struct notes_version **items;
    size_t count, capacity;
    bool ours_is_ancestor, theirs_is_ancestor; /* of the other side; a missing ref is one too */
};

/* The merge that is to be made. Its left is our side, and its right is theirs. */
static inline const struct notes_version *notes_final_merge(const struct notes_versions *versions)
{
    return versions->items[versions->count - 1];
}

static inline bool notes_version_is_merge(const struct notes_version *version)
{
    return version->base != NULL;
}

/* Whether SIDE, which is the left or right of MERGE, changed the note that is selected. */
static inline bool notes_side_changed(const struct notes_version *merge,
                                      const struct notes_version *side)
{
    return !equal_or_null(side->blob, merge->base->blob);
}

/* OURS and THEIRS are the tips of the ref on each side, or NULL where it does not exist. */
MUST_USE struct error *notes_versions_load(struct notes_versions *versions,
                                           const struct repository *repository, char *ours,
                                           char *theirs);
void notes_versions_deinit(struct notes_versions *versions);
/* Selects the commit ID: sets the blob of each version to that of its note on that commit. */
void notes_versions_select(const struct notes_versions *versions, const char *id);
