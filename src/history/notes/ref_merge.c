#include "history/notes/ref_merge.h"

#include "history/notes/merge.h"

struct merger {
    const struct repository *repository;
    struct notes_versions versions[NOTES_KINDS];
    /* The edits that turn our notes, and their notes, into the merged ones. */
    struct strbuf our_edits[NOTES_KINDS], their_edits[NOTES_KINDS];
    struct strvec conflicts; /* the commits whose notes both sides changed */
    struct merge_counts counts;
};

static void merger_deinit(struct merger *merger)
{
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        notes_versions_deinit(&merger->versions[kind]);
        strbuf_deinit(&merger->our_edits[kind]);
        strbuf_deinit(&merger->their_edits[kind]);
    }
    strvec_deinit(&merger->conflicts);
}

/*
 * Takes the notes of the commit ID from the side that changed them, or lists it as a conflict if
 * both did. A commit's two notes belong together, so it conflicts even if each side changed
 * another.
 */
static void merge_or_list_conflict(struct merger *merger, const char *id)
{
    bool we_changed = false;
    bool they_changed = false;
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        const struct notes_version *merge = notes_final_merge(&merger->versions[kind]);
        notes_versions_select(&merger->versions[kind], id);
        if (notes_side_changed(merge, merge->left))
            we_changed = true;
        if (notes_side_changed(merge, merge->right))
            they_changed = true;
    }
    if (we_changed && they_changed) {
        strvec_add(&merger->conflicts, id);
        return;
    }
    if (they_changed)
        merger->counts.received++;
    if (we_changed)
        merger->counts.sent++;
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        const struct notes_version *merge = notes_final_merge(&merger->versions[kind]);
        if (equal(merge->left->blob, merge->right->blob))
            continue;
        if (they_changed)
            notes_edit_blob(&merger->our_edits[kind], id, merge->right->blob);
        else
            notes_edit_blob(&merger->their_edits[kind], id, merge->left->blob);
    }
}

static void add_noted_commits(struct interner *commits, const struct notes_version *side)
{
    for (uint32_t i = 0; i < side->list.commits.entries.count; i++)
        interner_add(commits, interner_span(&side->list.commits, i));
}

/* Handles every commit that either side has a note on, without reading any note. */
static void merge_one_sided_changes(struct merger *merger)
{
    AUTO(interner_deinit) struct interner commits = {0};
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        const struct notes_version *merge = notes_final_merge(&merger->versions[kind]);
        add_noted_commits(&commits, merge->left);
        add_noted_commits(&commits, merge->right);
    }
    for (uint32_t i = 0; i < commits.entries.count; i++)
        merge_or_list_conflict(merger, interner_text(&commits, i));
}

static bool has_note_to_read(const struct notes_version *version)
{
    return !notes_version_is_merge(version) && *version->blob;
}

/*
 * Appends the IDs of the blobs that read_notes will read for the commit ID, in the same order. That
 * lets a single git print the notes of all the conflicts.
 */
static void list_blobs(const struct notes_versions *versions, const char *id, struct strbuf *blobs)
{
    notes_versions_select(versions, id);
    for (size_t i = 0; i < versions->count; i++)
        if (has_note_to_read(versions->items[i]))
            strbuf_printf(blobs, "%s\n", versions->items[i]->blob);
}

/* Selects the commit ID, and fills in the note of each version. */
static struct error *read_notes(const struct notes_versions *versions, const char *id,
                                struct note_reader *reader)
{
    notes_versions_select(versions, id);
    for (size_t i = 0; i < versions->count; i++) {
        struct notes_version *version = versions->items[i];
        strbuf_resize(&version->note, 0);
        if (!has_note_to_read(version))
            continue;
        uint32_t index;
        TRY(note_reader_next(reader, &index));
        strbuf_add(&version->note, strbuf_span(&reader->note));
    }
    return NULL;
}

/* Adds the edit that gives SIDE the MERGED note, and returns false if it needs none. */
static bool edit_side(struct strbuf *edits, const struct notes_version *side, const char *id,
                      const struct strbuf *merged)
{
    if (span_equal(strbuf_span(&side->note), strbuf_span(merged)))
        return false;
    notes_edit_text(edits, id, strbuf_span(merged));
    return true;
}

static void edit_both_sides(struct merger *merger, const char *id,
                            const struct strbuf merged[NOTES_KINDS])
{
    bool ours_edited = false;
    bool theirs_edited = false;
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        const struct notes_version *merge = notes_final_merge(&merger->versions[kind]);
        if (edit_side(&merger->our_edits[kind], merge->left, id, &merged[kind]))
            ours_edited = true;
        if (edit_side(&merger->their_edits[kind], merge->right, id, &merged[kind]))
            theirs_edited = true;
    }
    if (ours_edited)
        merger->counts.received++;
    if (theirs_edited)
        merger->counts.sent++;
}

static struct error *merge_conflict(struct merger *merger, const char *id,
                                    struct note_reader *reader)
{
    for (size_t kind = 0; kind < NOTES_KINDS; kind++)
        TRY(read_notes(&merger->versions[kind], id, reader));
    struct strbuf merged[NOTES_KINDS] = {0};
    struct error *error = note_merge(merger->versions, merged);
    if (!error)
        edit_both_sides(merger, id, merged);
    for (size_t kind = 0; kind < NOTES_KINDS; kind++)
        strbuf_deinit(&merged[kind]);
    return error_at(error, "commit %.*s", SHORT_ID, id);
}

static struct error *merge_conflicts(struct merger *merger)
{
    AUTO_STRBUF(blobs);
    for (size_t i = 0; i < merger->conflicts.count; i++)
        for (size_t kind = 0; kind < NOTES_KINDS; kind++)
            list_blobs(&merger->versions[kind], merger->conflicts.items[i], &blobs);
    AUTO(note_reader_close) struct note_reader reader = {0};
    TRY(note_reader_open_blobs(&reader, merger->repository, strbuf_span(&blobs)));
    for (size_t i = 0; i < merger->conflicts.count; i++)
        TRY(merge_conflict(merger, merger->conflicts.items[i], &reader));
    return NULL;
}

/* Sets *TIP to the merged tip of one ref, making a new commit only if neither side will do. */
static struct error *commit_merge(const struct merger *merger, size_t kind, const char *ours,
                                  const char *theirs, char **tip)
{
    const struct notes_versions *versions = &merger->versions[kind];
    struct span our_edits = strbuf_span(&merger->our_edits[kind]);
    struct span their_edits = strbuf_span(&merger->their_edits[kind]);

    /* A side that descends from the other, and needs no edit, is the merge already. */
    if (versions->theirs_is_ancestor && !our_edits.length) {
        *tip = xstrdup_or_null(ours);
        return NULL;
    }
    if (versions->ours_is_ancestor && !their_edits.length) {
        *tip = xstrdup(theirs);
        return NULL;
    }
    /* Such a side can still need edits, because of a change in the other ref. */
    if (versions->ours_is_ancestor)
        return notes_commit(merger->repository, theirs, NULL, their_edits, tip);
    if (versions->theirs_is_ancestor)
        return notes_commit(merger->repository, ours, NULL, our_edits, tip);
    return notes_commit(merger->repository, ours, theirs, our_edits, tip);
}

struct error *notes_merge(const struct repository *repository, const struct notes_tips *ours,
                          const struct notes_tips *theirs, struct notes_tips *merged,
                          struct merge_counts *counts)
{
    AUTO(merger_deinit) struct merger merger = {.repository = repository};
    for (size_t kind = 0; kind < NOTES_KINDS; kind++)
        TRY(notes_versions_load(&merger.versions[kind], repository, ours->of[kind],
                                theirs->of[kind]));
    merge_one_sided_changes(&merger);
    TRY(merge_conflicts(&merger));
    for (size_t kind = 0; kind < NOTES_KINDS; kind++)
        TRY(commit_merge(&merger, kind, ours->of[kind], theirs->of[kind], &merged->of[kind]));
    *counts = merger.counts;
    return NULL;
}
