#include "ghc-perf/history/ref_merge.h"

#include "ghc-perf/history/note_merge.h"

/* The merge of one ref. Its version's left is ours, and its right is theirs. */
struct ref_merge {
    struct notes_version version;
    bool ours_is_ancestor, theirs_is_ancestor;
    struct strbuf to_ours, to_theirs; /* the edits that turn each side into the outcome */
};

struct merger {
    const struct repository *repository;
    struct ref_merge refs[NOTES_KINDS];
    struct strvec conflicts; /* the commits whose notes both sides changed */
    struct merge_counts counts;
};

static void version_deinit(struct notes_version *version)
{
    struct notes_version *parts[] = {version->left, version->right, version->base};
    for (size_t i = 0; version->base && i < COUNT_OF(parts); i++) {
        version_deinit(parts[i]);
        free(parts[i]);
    }
    note_list_deinit(&version->list);
    strbuf_deinit(&version->note);
}

static void merger_deinit(struct merger *merger)
{
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        version_deinit(&merger->refs[kind].version);
        strbuf_deinit(&merger->refs[kind].to_ours);
        strbuf_deinit(&merger->refs[kind].to_theirs);
    }
    strvec_deinit(&merger->conflicts);
}

static void version_make_merge(struct notes_version *version)
{
    version->left = xcalloc(1, sizeof *version);
    version->right = xcalloc(1, sizeof *version);
    version->base = xcalloc(1, sizeof *version);
}

/* The nearest common ancestors of the last of TIPS and all the others. */
static struct error *find_bases(const struct repository *repository, char *const *tips,
                                size_t count, struct strvec *bases)
{
    AUTO_STRVEC(words);
    AUTO_STRBUF(out);
    strvec_extend(&words, (char *[]){"merge-base", "--all", NULL});
    for (size_t i = count; i-- > 0;)
        strvec_add(&words, tips[i]);
    struct error *error = git_run(repository, (const char *const *)words.items, span_of(""), &out);
    /* Status 1 says that there is no common ancestor. */
    if (error && error->exit_status != 1)
        return error;
    error_destroy(error);
    for (struct span rest = strbuf_span(&out), line; span_line(&rest, &line);)
        strvec_adopt(bases, span_dup(line));
    return NULL;
}

/* The version that is the merge of these COUNT commits. */
static struct error *version_load(struct notes_version *version,
                                  const struct repository *repository, char *const *tips,
                                  size_t count)
{
    if (count <= 1)
        return count && tips[0] ? note_list_load(&version->list, repository, tips[0]) : NULL;
    AUTO_STRVEC(bases);
    version_make_merge(version);
    TRY(find_bases(repository, tips, count, &bases));
    TRY(version_load(version->left, repository, tips, count - 1));
    TRY(version_load(version->right, repository, tips + count - 1, 1));
    return version_load(version->base, repository, bases.items, bases.count);
}

static struct error *ref_merge_init(struct ref_merge *ref, const struct repository *repository,
                                    char *ours, char *theirs)
{
    AUTO_STRVEC(bases);
    if (ours && theirs)
        TRY(find_bases(repository, (char *[]){ours, theirs}, 2, &bases));
    ref->ours_is_ancestor = !ours || strvec_contains(&bases, ours);
    ref->theirs_is_ancestor = !theirs || strvec_contains(&bases, theirs);
    version_make_merge(&ref->version);
    TRY(version_load(ref->version.left, repository, &ours, 1));
    TRY(version_load(ref->version.right, repository, &theirs, 1));
    return version_load(ref->version.base, repository, bases.items, bases.count);
}

/* The blob of a commit's note, or ""; NULL if it is a merge of two that were both changed. */
static const char *blob_in(const struct notes_version *version, const char *id)
{
    if (!version->base)
        return note_list_blob(&version->list, id);
    const char *left = blob_in(version->left, id);
    const char *right = blob_in(version->right, id);
    const char *base = blob_in(version->base, id);
    if (base && equal_or_null(left, base))
        return right;
    return base && equal_or_null(right, base) ? left : NULL;
}

/* A commit's two notes go together: it is enough that each side changed one of them. */
static void merge_if_simple(struct merger *merger, const char *id)
{
    bool we_changed = false;
    bool they_changed = false;
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        const struct notes_version *version = &merger->refs[kind].version;
        const char *base = blob_in(version->base, id);
        we_changed |= !equal_or_null(blob_in(version->left, id), base);
        they_changed |= !equal_or_null(blob_in(version->right, id), base);
    }
    if (we_changed && they_changed) {
        strvec_add(&merger->conflicts, id);
        return;
    }
    merger->counts.received += they_changed;
    merger->counts.sent += we_changed;
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        struct ref_merge *ref = &merger->refs[kind];
        const char *ours = blob_in(ref->version.left, id);
        const char *theirs = blob_in(ref->version.right, id);
        if (equal(ours, theirs))
            continue;
        if (they_changed)
            notes_edit_blob(&ref->to_ours, id, theirs);
        else
            notes_edit_blob(&ref->to_theirs, id, ours);
    }
}

static void merge_simple_commits(struct merger *merger)
{
    AUTO(interner_deinit) struct interner noted = {0};
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        const struct notes_version *version = &merger->refs[kind].version;
        const struct interner *sides[] = {&version->left->list.commits,
                                          &version->right->list.commits};
        for (size_t side = 0; side < COUNT_OF(sides); side++)
            for (uint32_t i = 0; i < sides[side]->entries.count; i++)
                interner_add(&noted, interner_span(sides[side], i));
    }
    for (uint32_t i = 0; i < noted.entries.count; i++)
        merge_if_simple(merger, interner_text(&noted, i));
}

/* These two visit a version's parts in the same order, so one git reads all the notes. */
static void list_blobs(const struct notes_version *version, const char *id, struct strbuf *blobs)
{
    if (version->base) {
        list_blobs(version->left, id, blobs);
        list_blobs(version->right, id, blobs);
        list_blobs(version->base, id, blobs);
    } else if (*blob_in(version, id)) {
        strbuf_printf(blobs, "%s\n", blob_in(version, id));
    }
}

static struct error *read_notes(struct notes_version *version, const char *id,
                                struct note_reader *reader)
{
    uint32_t place;
    strbuf_resize(&version->note, 0);
    if (version->base) {
        TRY(read_notes(version->left, id, reader));
        TRY(read_notes(version->right, id, reader));
        TRY(read_notes(version->base, id, reader));
    } else if (*blob_in(version, id)) {
        TRY(note_reader_next(reader, &place));
        strbuf_add(&version->note, strbuf_span(&reader->note));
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
    struct ref_merge *refs = merger->refs;
    for (size_t kind = 0; kind < NOTES_KINDS; kind++)
        TRY(read_notes(&refs[kind].version, id, reader));
    struct strbuf merged[NOTES_KINDS] = {0};
    struct error *error =
        note_merge(&refs[KIND_RECORDS].version, &refs[KIND_LINES].version, merged);
    bool received = false;
    bool sent = false;
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        received |= edit_side(&refs[kind].to_ours, refs[kind].version.left, id, &merged[kind]);
        sent |= edit_side(&refs[kind].to_theirs, refs[kind].version.right, id, &merged[kind]);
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
            list_blobs(&merger->refs[kind].version, merger->conflicts.items[i], &blobs);
    TRY(note_reader_open_blobs(&reader, merger->repository, strbuf_span(&blobs)));
    for (size_t i = 0; i < merger->conflicts.count; i++)
        TRY(merge_conflict(merger, merger->conflicts.items[i], &reader));
    return NULL;
}

/* A side that descends from the other, and needs no edit, is the outcome itself. */
static struct error *commit_outcome(const struct repository *repository,
                                    const struct ref_merge *ref, const char *ours,
                                    const char *theirs, char **tip)
{
    if (ref->theirs_is_ancestor && !ref->to_ours.length)
        *tip = ours ? xstrdup(ours) : NULL;
    else if (ref->ours_is_ancestor && !ref->to_theirs.length)
        *tip = xstrdup(theirs);
    else if (ref->ours_is_ancestor)
        return notes_commit(repository, theirs, NULL, strbuf_span(&ref->to_theirs), tip);
    else
        return notes_commit(repository, ours, ref->theirs_is_ancestor ? NULL : theirs,
                            strbuf_span(&ref->to_ours), tip);
    return NULL;
}

struct error *notes_merge(const struct repository *repository, const struct notes_tips *ours,
                          const struct notes_tips *theirs, struct notes_tips *merged,
                          struct merge_counts *counts)
{
    AUTO(merger_deinit) struct merger merger = {.repository = repository};
    for (size_t kind = 0; kind < NOTES_KINDS; kind++)
        TRY(ref_merge_init(&merger.refs[kind], repository, ours->of[kind], theirs->of[kind]));
    merge_simple_commits(&merger);
    TRY(merge_conflicts(&merger));
    for (size_t kind = 0; kind < NOTES_KINDS; kind++)
        TRY(commit_outcome(repository, &merger.refs[kind], ours->of[kind], theirs->of[kind],
                           &merged->of[kind]));
    *counts = merger.counts;
    return NULL;
}
