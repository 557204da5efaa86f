#include "ghc-perf/history/notes/ref_merge.h"

#include "history/notes/merge.h"

struct merger {
    const struct repository *repository;
    struct notes_versions versions[NOTES_KINDS];
    struct strbuf to_ours[NOTES_KINDS], to_theirs[NOTES_KINDS]; /* edits that give the outcome */
    struct strvec conflicts; /* the commits whose notes both sides changed */
    struct merge_counts counts;
};

static void merger_deinit(struct merger *merger)
{
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        notes_versions_deinit(&merger->versions[kind]);
        strbuf_deinit(&merger->to_ours[kind]);
        strbuf_deinit(&merger->to_theirs[kind]);
    }
    strvec_deinit(&merger->conflicts);
}

/* A commit's two notes go together: it is enough that each side changed one of them. */
static void merge_if_simple(struct merger *merger, const char *id)
{
    bool we_changed = false;
    bool they_changed = false;
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        const struct notes_version *merge = notes_outermost(&merger->versions[kind]);
        notes_versions_select(&merger->versions[kind], id);
        we_changed |= !equal_or_null(merge->left->blob, merge->base->blob);
        they_changed |= !equal_or_null(merge->right->blob, merge->base->blob);
    }
    if (we_changed && they_changed) {
        strvec_add(&merger->conflicts, id);
        return;
    }
    merger->counts.received += they_changed;
    merger->counts.sent += we_changed;
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        const struct notes_version *merge = notes_outermost(&merger->versions[kind]);
        if (equal(merge->left->blob, merge->right->blob))
            continue;
        if (they_changed)
            notes_edit_blob(&merger->to_ours[kind], id, merge->right->blob);
        else
            notes_edit_blob(&merger->to_theirs[kind], id, merge->left->blob);
    }
}

static void merge_simple_commits(struct merger *merger)
{
    AUTO(interner_deinit) struct interner noted = {0};
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        const struct notes_version *merge = notes_outermost(&merger->versions[kind]);
        const struct interner *sides[] = {&merge->left->list.commits, &merge->right->list.commits};
        for (size_t side = 0; side < COUNT_OF(sides); side++)
            for (uint32_t i = 0; i < sides[side]->entries.count; i++)
                interner_add(&noted, interner_span(sides[side], i));
    }
    for (uint32_t i = 0; i < noted.entries.count; i++)
        merge_if_simple(merger, interner_text(&noted, i));
}

static bool has_stored_note(const struct notes_version *version)
{
    return !version->base && *version->blob;
}

/* These two visit the versions in the same order, so one git reads all the notes. */
static void list_blobs(const struct notes_versions *versions, const char *id, struct strbuf *blobs)
{
    notes_versions_select(versions, id);
    for (size_t i = 0; i < versions->count; i++)
        if (has_stored_note(versions->items[i]))
            strbuf_printf(blobs, "%s\n", versions->items[i]->blob);
}

static struct error *read_notes(const struct notes_versions *versions, const char *id,
                                struct note_reader *reader)
{
    notes_versions_select(versions, id);
    for (size_t i = 0; i < versions->count; i++) {
        uint32_t place;
        strbuf_resize(&versions->items[i]->note, 0);
        if (!has_stored_note(versions->items[i]))
            continue;
        TRY(note_reader_next(reader, &place));
        strbuf_add(&versions->items[i]->note, strbuf_span(&reader->note));
    }
    return NULL;
}

/* Tells whether the side's note needed an edit. */
static bool edit_side(struct strbuf *edits, const struct notes_version *side, const char *id,
                      const struct strbuf *note)
{
    bool differs = !span_equal(strbuf_span(&side->note), strbuf_span(note));
    if (differs)
        notes_edit_text(edits, id, strbuf_span(note));
    return differs;
}

static struct error *merge_conflict(struct merger *merger, const char *id,
                                    struct note_reader *reader)
{
    for (size_t kind = 0; kind < NOTES_KINDS; kind++)
        TRY(read_notes(&merger->versions[kind], id, reader));
    struct strbuf merged[NOTES_KINDS] = {0};
    struct error *error = note_merge(merger->versions, merged);
    bool received = false;
    bool sent = false;
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        const struct notes_version *merge = notes_outermost(&merger->versions[kind]);
        received |= edit_side(&merger->to_ours[kind], merge->left, id, &merged[kind]);
        sent |= edit_side(&merger->to_theirs[kind], merge->right, id, &merged[kind]);
        strbuf_deinit(&merged[kind]);
    }
    merger->counts.received += received;
    merger->counts.sent += sent;
    return error_at(error, "commit %.*s", SHORT_ID, id);
}

static struct error *merge_conflicts(struct merger *merger)
{
    AUTO_STRBUF(blobs);
    AUTO(note_reader_close) struct note_reader reader = {0};
    for (size_t i = 0; i < merger->conflicts.count; i++)
        for (size_t kind = 0; kind < NOTES_KINDS; kind++)
            list_blobs(&merger->versions[kind], merger->conflicts.items[i], &blobs);
    TRY(note_reader_open_blobs(&reader, merger->repository, strbuf_span(&blobs)));
    for (size_t i = 0; i < merger->conflicts.count; i++)
        TRY(merge_conflict(merger, merger->conflicts.items[i], &reader));
    return NULL;
}

/* A side that descends from the other, and needs no edit, is the outcome itself. */
static struct error *commit_outcome(const struct merger *merger, size_t kind, const char *ours,
                                    const char *theirs, char **tip)
{
    const struct notes_versions *versions = &merger->versions[kind];
    struct span to_ours = strbuf_span(&merger->to_ours[kind]);
    struct span to_theirs = strbuf_span(&merger->to_theirs[kind]);
    if (versions->theirs_is_ancestor && !to_ours.length)
        *tip = ours ? xstrdup(ours) : NULL;
    else if (versions->ours_is_ancestor && !to_theirs.length)
        *tip = xstrdup(theirs);
    else if (versions->ours_is_ancestor)
        return notes_commit(merger->repository, theirs, NULL, to_theirs, tip);
    else
        return notes_commit(merger->repository, ours, versions->theirs_is_ancestor ? NULL : theirs,
                            to_ours, tip);
    return NULL;
}

struct error *notes_merge(const struct repository *repository, const struct notes_tips *ours,
                          const struct notes_tips *theirs, struct notes_tips *merged,
                          struct merge_counts *counts)
{
    AUTO(merger_deinit) struct merger merger = {.repository = repository};
    for (size_t kind = 0; kind < NOTES_KINDS; kind++)
        TRY(notes_versions_load(&merger.versions[kind], repository, ours->of[kind],
                                theirs->of[kind]));
    merge_simple_commits(&merger);
    TRY(merge_conflicts(&merger));
    for (size_t kind = 0; kind < NOTES_KINDS; kind++)
        TRY(commit_outcome(&merger, kind, ours->of[kind], theirs->of[kind], &merged->of[kind]));
    *counts = merger.counts;
    return NULL;
}
