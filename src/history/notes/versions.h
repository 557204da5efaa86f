/* The versions of one notes ref that a merge needs: the two sides, and their common ancestors. */
#pragma once

#include "ghc-perf/history/notes/notes.h"

/*
 * One notes ref at some time. It is either a commit of that ref, or a merge of two versions. Where
 * two sides have several nearest common ancestors, their base is the merge of those.
 */
struct notes_version {
    size_t place;                                    /* among the versions of its ref */
    const struct notes_version *left, *right, *base; /* of a merge; else NULL */
    struct note_list list;
    /* How often its lines count in the base of the outermost merge: each merge adds its two sides,
     * and subtracts its own base. */
    long weight;
    /* Of the commit that is being merged. */
    const char *blob; /* "" if it has no note; NULL for a merge of two that were both changed */
    struct strbuf note;
};

/* Each comes after its parts. The last is the merge of ours, on its left, and theirs. */
struct notes_versions {
    struct notes_version **items;
    size_t count, capacity;
    bool ours_is_ancestor, theirs_is_ancestor;
};

static inline const struct notes_version *notes_outermost(const struct notes_versions *versions)
{
    return versions->items[versions->count - 1];
}

/* Either side may be NULL. VERSIONS, which is empty, must be deinitialised even if this fails. */
MUST_USE struct error *notes_versions_load(struct notes_versions *versions,
                                           const struct repository *repository, char *ours,
                                           char *theirs);
void notes_versions_deinit(struct notes_versions *versions);
/* Sets the blob of each version to that of its note on the commit ID. */
void notes_versions_select(const struct notes_versions *versions, const char *id);
