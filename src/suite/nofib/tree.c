#include "suite/nofib/tree.h"

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/text.h"

static char *const default_sets[] = {"imaginary", "spectral", "real", "shootout", NULL};
static char *const other_sets[] = {"gc", "smp", "parallel", NULL};

struct search {
    const char *tree;
    enum nofib_mode mode;
};

const char *nofib_mode_name(enum nofib_mode mode)
{
    static const char *const names[] = {
        [MODE_UNCHOSEN] = "norm", [MODE_FAST] = "fast", [MODE_NORM] = "norm", [MODE_SLOW] = "slow"};
    return names[mode];
}

struct error *tree_read_makefile(const char *tree, const char *name, enum nofib_mode mode,
                                 struct makefile *makefile)
{
    AUTO_FREE char *path = xasprintf("%s/%s/Makefile", tree, name);
    AUTO_STRBUF(text);
    TRY(file_read_text(path, &text));
    TRY(error_at(text_decode(&text), "%s", path));
    makefile_init(makefile, strbuf_span(&text), nofib_mode_name(mode));
    return NULL;
}

/* Returns PATH without needless slashes and dots, or NULL if it may lead out of the tree. */
static char *plain_name(const char *path)
{
    AUTO_STRBUF(name);
    struct span rest = span_of(path);
    for (struct span part; span_split(&rest, "/", &part);) {
        AUTO_FREE char *text = span_dup(part);
        if (equal(text, "..") || *path == '/')
            return NULL;
        if (*text && !equal(text, "."))
            strbuf_list(&name, "/", text);
    }
    return name.length ? strbuf_take(&name) : NULL;
}

static bool has_makefile(const struct search *search, const char *name)
{
    AUTO_FREE char *path = xasprintf("%s/%s/Makefile", search->tree, name);
    return path_exists(path);
}

/* Adds the benchmark NAME, or all those of the set NAME. A folder with no Makefile has none. */
static struct error *add_folder(const struct search *search, const char *name, struct strvec *found)
{
    if (!has_makefile(search, name))
        return NULL;
    AUTO(makefile_deinit) struct makefile makefile = {0};
    TRY(tree_read_makefile(search->tree, name, search->mode, &makefile));
    char *const *members = makefile_words(&makefile, "SUBDIRS");
    if (!*members && !strvec_contains(found, name))
        strvec_add(found, name);
    for (; *members; members++) {
        AUTO_FREE char *member = plain_name(*members);
        if (!member || strchr(member, '$'))
            return error_new("%s/%s/Makefile: SUBDIRS has '%s', which is no plain name of a folder "
                             "within that one",
                             search->tree, name, *members);
        AUTO_FREE char *inner = xasprintf("%s/%s", name, member);
        TRY(add_folder(search, inner, found));
    }
    return NULL;
}

static struct error *add_sets(const struct search *search, char *const *sets, struct strvec *found)
{
    for (; *sets; sets++)
        TRY(add_folder(search, *sets, found));
    return NULL;
}

/* Finds the benchmark among SETS whose name ends with the suggestion's word. *NAME may be NULL. */
static struct error *find_by_ending(const struct search *search, char *const *sets,
                                    struct suggestion *suggestion, struct strvec *all, char **name)
{
    size_t first = all->count;
    TRY(add_sets(search, sets, all));
    AUTO_FREE char *ending = xasprintf("/%s", suggestion->word);
    for (size_t i = first; i < all->count; i++) {
        char *candidate = all->items[i];
        suggestion_offer(suggestion,
                         strchr(suggestion->word, '/') ? candidate : path_base(candidate));
        if (!span_ends(span_of(candidate), ending))
            continue;
        if (*name)
            return error_new("'%s' could be %s or %s; give it whole", suggestion->word, *name,
                             candidate);
        *name = candidate;
    }
    return NULL;
}

/* WORD is a path in the tree, or the last part of a benchmark's. */
static struct error *add_named(const struct search *search, const char *word, struct strvec *found)
{
    /* A shell completes a path from the working folder, and not from the tree. */
    AUTO_FREE char *absolute = path_absolute(word);
    AUTO_FREE char *name = plain_name(word);
    const char *within = path_within(absolute, search->tree);
    if (within && *within && !(name && has_makefile(search, name))) {
        free(name);
        name = plain_name(within + strlen("/"));
    }
    if (name && has_makefile(search, name))
        return add_folder(search, name, found);

    AUTO_STRVEC(all);
    struct suggestion suggestion = {.word = name ? name : word};
    char *match = NULL;
    TRY(find_by_ending(search, default_sets, &suggestion, &all, &match));
    if (!match)
        TRY(find_by_ending(search, other_sets, &suggestion, &all, &match));
    if (match)
        return add_folder(search, match, found);
    for (char *const *set = default_sets; *set; set++)
        suggestion_offer(&suggestion, *set);
    struct error *error = error_new("%s has no benchmark or set '%s'", search->tree, word);
    if (suggestion.best)
        return error_hint(error, "did you mean '%s'?", suggestion.best);
    return error_hint(error, "--list names those of the default sets");
}

static struct error *list_named(const char *tree, const struct nofib_choice *choice,
                                struct strvec *names)
{
    const struct search search = {.tree = tree, .mode = choice->mode};
    if (!path_is_folder(tree))
        return error_new("%s is not a folder; give the top of a nofib tree", tree);
    bool has_names = choice->names && *choice->names;
    for (size_t i = 0; has_names && choice->names[i]; i++)
        TRY(add_named(&search, choice->names[i], names));
    if (!has_names)
        TRY(add_sets(&search, default_sets, names));
    if (names->count)
        return NULL;
    if (has_names)
        return error_new("those sets of %s have no benchmark", tree);
    return error_new("%s has no benchmark under imaginary, spectral, real or shootout; give the "
                     "top of a nofib tree, and if it is a submodule, check it out",
                     tree);
}

/*
 * Adds the CHOSEN benchmarks that WORD stands for. A last part stands for each of them that has it,
 * whatever other sets have. It is an error only if the whole tree has nothing of that name.
 */
static struct error *add_skipped(const struct search *search, const char *word,
                                 const struct strvec *chosen, struct strvec *skipped)
{
    AUTO_STRVEC(in_tree);
    struct error *error = add_named(search, word, &in_tree);
    AUTO_FREE char *ending = xasprintf("/%s", word);
    size_t before = skipped->count;
    for (size_t i = 0; i < chosen->count; i++)
        if (span_ends(span_of(chosen->items[i]), ending) ||
            strvec_contains(&in_tree, chosen->items[i]))
            strvec_add(skipped, chosen->items[i]);
    if (skipped->count == before)
        return error;
    error_destroy(error);
    return NULL;
}

struct error *tree_list(const char *tree, const struct nofib_choice *choice, struct strvec *names,
                        struct strvec *skipped)
{
    const struct search search = {.tree = tree, .mode = choice->mode};
    AUTO_STRVEC(chosen);
    AUTO_STRVEC(unwanted);
    TRY(list_named(tree, choice, &chosen));
    for (size_t i = 0; choice->skipped && choice->skipped[i]; i++) {
        struct error *error = add_skipped(&search, choice->skipped[i], &chosen, &unwanted);
        if (!choice->may_skip_unknown)
            TRY(error);
        else
            error_destroy(error);
    }
    for (size_t i = 0; i < chosen.count; i++)
        strvec_add(strvec_contains(&unwanted, chosen.items[i]) ? skipped : names, chosen.items[i]);
    return names->count ? NULL : error_new("every benchmark that was chosen is skipped");
}
