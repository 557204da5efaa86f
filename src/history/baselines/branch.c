#include "ghc-perf/history/baselines/branch.h"

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/strvec.h"
#include "ghc-perf/base/system/file.h"

static bool add_if_there(const struct repository *repository, const char *remote, const char *name,
                         struct strvec *refs)
{
    AUTO_FREE char *ref =
        remote ? xasprintf("refs/remotes/%s/%s", remote, name) : xasprintf("refs/heads/%s", name);
    AUTO_FREE char *id = git_ref_value(repository, ref);
    if (id)
        strvec_add(refs, ref);
    return id != NULL;
}

/*
 * Adds the refs of the branch NAME, here and on the project's own remote: either may be the newer.
 * A fork's branch of that name may hold the very commits that are to be judged.
 */
static void list_copies(const struct repository *repository, const char *name, struct strvec *refs)
{
    AUTO_FREE char *key = xasprintf("branch.%s.remote", name);
    AUTO_FREE char *tracked = GIT_VALUE(repository, "config", "--get", key);
    const char *remotes[] = {"upstream", tracked, "origin"};
    add_if_there(repository, NULL, name, refs);
    for (size_t i = 0; i < COUNT_OF(remotes); i++)
        if (remotes[i] && add_if_there(repository, remotes[i], name, refs))
            return;
}

/* The HEAD of another checkout is just the branch that someone was working on. */
static bool is_a_checkout(const struct repository *repository, const char *remote)
{
    AUTO_FREE char *url = GIT_VALUE(repository, "remote", "get-url", remote);
    struct span path = span_of(url ? url : "");
    span_eat(&path, "file://");
    AUTO_FREE char *git_folder = xasprintf("%s/.git", path.data);
    return span_starts(path, "/") && (path_exists(git_folder) || span_ends(path, "/.git"));
}

/* The branch that the project's remote calls its default; or NULL. */
static char *default_of_remote(const struct repository *repository)
{
    static const char *const remotes[] = {"upstream", "origin"};
    for (size_t i = 0; i < COUNT_OF(remotes); i++) {
        AUTO_FREE char *head = xasprintf("refs/remotes/%s/HEAD", remotes[i]);
        AUTO_FREE char *name =
            GIT_VALUE(repository, "for-each-ref", "--format=%(symref:lstrip=3)", head);
        if (name && !is_a_checkout(repository, remotes[i]))
            return TAKE(name);
    }
    return NULL;
}

/* Its name, for the caller to free, and its REFS; or NULL. */
static char *guess_default(const struct repository *repository, struct strvec *refs)
{
    AUTO_FREE char *of_remote = default_of_remote(repository);
    AUTO_FREE char *configured = GIT_VALUE(repository, "config", "--get", "init.defaultBranch");
    const char *names[] = {of_remote, "main", "master", configured, "trunk"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i])
            list_copies(repository, names[i], refs);
        if (refs->count)
            return xstrdup(names[i]);
    }
    return NULL;
}

static struct error *find_named(const struct repository *repository, const char *name,
                                struct strvec *refs)
{
    char *id = NULL;
    list_copies(repository, name, refs);
    if (refs->count)
        return NULL;
    TRY(error_at(git_resolve(repository, name, &id), "--default-branch"));
    strvec_adopt(refs, id);
    return NULL;
}

struct error *branch_point_find(struct branch_point *point, const struct repository *repository,
                                const char *head, const char *named, const struct warner *warner)
{
    AUTO_STRVEC(refs);
    *point = (struct branch_point){0};
    if (named)
        TRY(find_named(repository, named, &refs));
    AUTO_FREE char *name = named ? xstrdup(named) : guess_default(repository, &refs);
    if (!name) {
        warner_say(warner, "no default branch was found, so HEAD is not judged against a branch "
                           "point; name one with --default-branch");
        return NULL;
    }
    AUTO_STRVEC(words);
    strvec_extend(&words, (char *[]){"merge-base", (char *)head, NULL});
    strvec_extend(&words, refs.items);
    AUTO_FREE char *id = git_value(repository, (const char *const *)words.items);
    if (!id && repository->shallow)
        return git_hint_shallow(repository, error_new("where HEAD left %s cannot be told", name));
    if (id && !equal(id, head))
        *point = (struct branch_point){.id = TAKE(id), .branch = TAKE(name)};
    return NULL;
}

void branch_point_deinit(struct branch_point *point)
{
    free(point->id);
    free(point->branch);
}
