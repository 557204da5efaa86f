#include "history/notes/versions.h"

struct loader {
    const struct repository *repository;
    struct notes_versions *versions;
    /*
     * From the joined IDs of a version's commits to its index. Clones that sync in a ring reach the
     * same version along many paths, and it must be loaded only once.
     */
    struct interner loaded;
};

/* Whether the history of TIP is shallow: a commit that git shows as a root really has a parent. */
static bool history_is_shallow(const struct repository *repository, const char *tip)
{
    AUTO_FREE char *roots = GIT_VALUE(repository, "rev-list", "--max-parents=0", tip, "--");
    if (!roots)
        return false;
    for (struct span rest = span_of(roots), line; span_line(&rest, &line);) {
        AUTO_FREE char *id = span_dup(line);
        AUTO_FREE char *commit = GIT_VALUE(repository, "cat-file", "commit", id);
        if (commit && strstr(commit, "\nparent "))
            return true;
    }
    return false;
}

/* Finds the nearest common ancestors of the last of TIPS and a merge of all the others. */
static struct error *find_bases(const struct repository *repository, char *const *tips,
                                size_t count, struct strvec *bases)
{
    enum { STATUS_NO_COMMON_ANCESTOR = 1 };
    AUTO_STRVEC(args);
    AUTO_STRBUF(out);
    strvec_extend(&args, (char *[]){"merge-base", "--all", NULL});
    for (size_t i = count; i > 0; i--)
        strvec_add(&args, tips[i - 1]);
    struct error *error = git_run_list(repository, &args, &out);
    if (error && error->exit_status != STATUS_NO_COMMON_ANCESTOR)
        return error;
    error_destroy(error);
    for (struct span rest = strbuf_span(&out), line; span_line(&rest, &line);)
        strvec_adopt(bases, span_dup(line));
    strvec_sort(bases);
    if (bases->count)
        return NULL;

    /* Unrelated histories merge from an empty base. Shallow ones may only seem to be unrelated. */
    for (size_t i = 0; i < count; i++)
        if (history_is_shallow(repository, tips[i]))
            return error_new(
                "the history of the notes is shallow, so what each side has changed cannot be "
                "told; fetch it whole with 'git fetch --unshallow REMOTE " NOTES_LINES
                " " NOTES_WHOLE "'");
    return NULL;
}

static struct notes_version *add_version(struct notes_versions *versions,
                                         struct notes_version version)
{
    struct notes_version *added = xcalloc(1, sizeof *added);
    *added = version;
    added->index = versions->count;
    ARRAY_PUSH(*versions, added);
    return added;
}

/*
 * Sets *FOUND to the version that is the merge of the COUNT commits in TIPS. One commit gives a
 * leaf, and none gives a leaf without notes.
 */
static struct error *load_version(struct loader *loader, char *const *tips, size_t count,
                                  const struct notes_version **found)
{
    AUTO_STRBUF(key);
    for (size_t i = 0; i < count; i++)
        strbuf_puts(&key, tips[i]);
    uint32_t index = interner_find(&loader->loaded, strbuf_span(&key));
    if (index != NOT_INTERNED) {
        *found = loader->versions->items[index];
        return NULL;
    }

    struct notes_version parts = {0};
    if (count > 1) {
        AUTO_STRVEC(bases);
        TRY(find_bases(loader->repository, tips, count, &bases));
        TRY(load_version(loader, tips, count - 1, &parts.left));
        TRY(load_version(loader, &tips[count - 1], 1, &parts.right));
        TRY(load_version(loader, bases.items, bases.count, &parts.base));
    }
    struct notes_version *version = add_version(loader->versions, parts);
    interner_add(&loader->loaded, strbuf_span(&key));
    if (count == 1)
        TRY(note_list_load(&version->list, loader->repository, tips[0]));
    *found = version;
    return NULL;
}

/* Gives the final merge's base a weight of 1, and hands the weights down from merges to parts. */
static void assign_weights(const struct notes_versions *versions)
{
    struct notes_version *const *all = versions->items;
    const struct notes_version *final = notes_final_merge(versions);
    all[final->base->index]->weight = 1;
    for (size_t i = final->index; i > 0; i--) {
        const struct notes_version *version = all[i - 1];
        if (!notes_version_is_merge(version))
            continue;
        all[version->left->index]->weight += version->weight;
        all[version->right->index]->weight += version->weight;
        all[version->base->index]->weight -= version->weight;
    }
}

static struct error *load_final_merge(struct loader *loader, char *ours, char *theirs)
{
    AUTO_STRVEC(bases);
    if (ours && theirs)
        TRY(find_bases(loader->repository, (char *[]){ours, theirs}, 2, &bases));
    loader->versions->ours_is_ancestor = !ours || strvec_contains(&bases, ours);
    loader->versions->theirs_is_ancestor = !theirs || strvec_contains(&bases, theirs);

    struct notes_version final = {0};
    TRY(load_version(loader, &ours, ours ? 1 : 0, &final.left));
    TRY(load_version(loader, &theirs, theirs ? 1 : 0, &final.right));
    TRY(load_version(loader, bases.items, bases.count, &final.base));
    add_version(loader->versions, final);
    assign_weights(loader->versions);
    return NULL;
}

struct error *notes_versions_load(struct notes_versions *versions,
                                  const struct repository *repository, char *ours, char *theirs)
{
    *versions = (struct notes_versions){0};
    struct loader loader = {.repository = repository, .versions = versions};
    struct error *error = load_final_merge(&loader, ours, theirs);
    interner_deinit(&loader.loaded);
    if (error)
        notes_versions_deinit(versions);
    return error;
}

void notes_versions_deinit(struct notes_versions *versions)
{
    for (size_t i = 0; i < versions->count; i++) {
        note_list_deinit(&versions->items[i]->list);
        strbuf_deinit(&versions->items[i]->note);
        free(versions->items[i]);
    }
    free(versions->items);
    *versions = (struct notes_versions){0};
}

/* A merge has the blob of one side if the other left the note alone, and otherwise has none. */
static const char *merged_blob(const struct notes_version *merge)
{
    if (!merge->base->blob)
        return NULL;
    if (!notes_side_changed(merge, merge->left))
        return merge->right->blob;
    if (!notes_side_changed(merge, merge->right))
        return merge->left->blob;
    return NULL;
}

void notes_versions_select(const struct notes_versions *versions, const char *id)
{
    for (size_t i = 0; i < versions->count; i++) {
        struct notes_version *version = versions->items[i];
        if (notes_version_is_merge(version))
            version->blob = merged_blob(version);
        else
            version->blob = note_list_blob(&version->list, id);
    }
}
