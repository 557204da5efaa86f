#include "history/notes/versions.h"

struct loader {
    const struct repository *repository;
    struct notes_versions *versions;
    struct interner keys; /* number the versions: clones that sync in a ring meet each many times */
};

/* Whether git lacks the parents of one of the oldest commits that it has of TIP's history. */
static bool history_is_cut(const struct repository *repository, const char *tip)
{
    AUTO_FREE char *roots = GIT_VALUE(repository, "rev-list", "--max-parents=0", tip, "--");
    struct span rest = span_of(roots ? roots : "");
    for (struct span line; span_line(&rest, &line);) {
        AUTO_FREE char *id = span_dup(line);
        AUTO_FREE char *text = GIT_VALUE(repository, "cat-file", "commit", id);
        if (text && strstr(text, "\nparent "))
            return true;
    }
    return false;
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
    strvec_sort(bases);
    for (size_t i = 0; i < count && !bases->count; i++)
        if (history_is_cut(repository, tips[i]))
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
    added->place = versions->count;
    ARRAY_PUSH(*versions, added);
    return added;
}

/* Sets *FOUND to the version that is the merge of these COUNT commits. Of none, it has no notes. */
static struct error *load(struct loader *loader, char *const *tips, size_t count,
                          const struct notes_version **found)
{
    AUTO_STRBUF(key);
    for (size_t i = 0; i < count; i++)
        strbuf_puts(&key, tips[i]);
    uint32_t known = interner_find(&loader->keys, strbuf_span(&key));
    if (known != NOT_INTERNED) {
        *found = loader->versions->items[known];
        return NULL;
    }
    struct notes_version parts = {0};
    if (count > 1) {
        AUTO_STRVEC(bases);
        TRY(find_bases(loader->repository, tips, count, &bases));
        TRY(load(loader, tips, count - 1, &parts.left));
        TRY(load(loader, tips + count - 1, 1, &parts.right));
        TRY(load(loader, bases.items, bases.count, &parts.base));
    }
    struct notes_version *version = add_version(loader->versions, parts);
    interner_add(&loader->keys, strbuf_span(&key));
    *found = version;
    return count == 1 ? note_list_load(&version->list, loader->repository, tips[0]) : NULL;
}

static void spread_weights(const struct notes_versions *versions)
{
    struct notes_version *const *all = versions->items;
    all[notes_outermost(versions)->base->place]->weight = 1;
    for (size_t i = versions->count - 1; i-- > 0;) {
        if (!all[i]->base)
            continue;
        all[all[i]->left->place]->weight += all[i]->weight;
        all[all[i]->right->place]->weight += all[i]->weight;
        all[all[i]->base->place]->weight -= all[i]->weight;
    }
}

static void loader_deinit(struct loader *loader)
{
    interner_deinit(&loader->keys);
}

struct error *notes_versions_load(struct notes_versions *versions,
                                  const struct repository *repository, char *ours, char *theirs)
{
    AUTO(loader_deinit) struct loader loader = {.repository = repository, .versions = versions};
    AUTO_STRVEC(bases);
    struct notes_version outermost = {0};
    if (ours && theirs)
        TRY(find_bases(repository, (char *[]){ours, theirs}, 2, &bases));
    versions->ours_is_ancestor = !ours || strvec_contains(&bases, ours);
    versions->theirs_is_ancestor = !theirs || strvec_contains(&bases, theirs);
    TRY(load(&loader, &ours, ours != NULL, &outermost.left));
    TRY(load(&loader, &theirs, theirs != NULL, &outermost.right));
    TRY(load(&loader, bases.items, bases.count, &outermost.base));
    add_version(versions, outermost);
    spread_weights(versions);
    return NULL;
}

void notes_versions_deinit(struct notes_versions *versions)
{
    for (size_t i = 0; i < versions->count; i++) {
        note_list_deinit(&versions->items[i]->list);
        strbuf_deinit(&versions->items[i]->note);
        free(versions->items[i]);
    }
    free(versions->items);
}

static const char *merged_blob(const struct notes_version *merge)
{
    const char *base = merge->base->blob;
    if (base && equal_or_null(merge->left->blob, base))
        return merge->right->blob;
    return base && equal_or_null(merge->right->blob, base) ? merge->left->blob : NULL;
}

void notes_versions_select(const struct notes_versions *versions, const char *id)
{
    for (size_t i = 0; i < versions->count; i++) {
        struct notes_version *version = versions->items[i];
        version->blob = version->base ? merged_blob(version) : note_list_blob(&version->list, id);
    }
}
