#include "ghc-perf/history/baselines/branch.h"

#include "ghc-perf/base/system/file.h"

/* Adds REF to REFS if it exists, and tells whether it does. */
static bool add_if_exists(const struct repository *repository, const char *ref, struct strvec *refs)
{
    AUTO_FREE char *id = git_ref_value(repository, ref);
    if (id)
        strvec_add(refs, ref);
    return id != NULL;
}

/*
 * Adds the refs of the branch NAME: the local one, and that of the project's own remote, as either
 * may be the newer. Only the first remote that has the branch counts, because a fork's branch of
 * that name may hold the very commits that are to be checked.
 */
static void list_branch_refs(const struct repository *repository, const char *name,
                             struct strvec *refs)
{
    AUTO_FREE char *local = xasprintf("refs/heads/%s", name);
    add_if_exists(repository, local, refs);

    AUTO_FREE char *key = xasprintf("branch.%s.remote", name);
    AUTO_FREE char *tracked = GIT_VALUE(repository, "config", "--get", key);
    const char *remotes[] = {"upstream", tracked, "origin"};
    for (size_t i = 0; i < COUNT_OF(remotes); i++) {
        if (!remotes[i])
            continue;
        AUTO_FREE char *ref = xasprintf("refs/remotes/%s/%s", remotes[i], name);
        if (add_if_exists(repository, ref, refs))
            return;
    }
}

/* Whether REMOTE is another checkout on this machine, and not a server or a bare repository. */
static bool remote_is_checkout(const struct repository *repository, const char *remote)
{
    AUTO_FREE char *url = GIT_VALUE(repository, "remote", "get-url", remote);
    if (!url)
        return false;
    struct span path = span_of(url);
    span_eat(&path, "file://");
    if (!span_starts(path, "/"))
        return false;
    AUTO_FREE char *git_folder = xasprintf("%.*s/.git", SPAN_ARG(path));
    return path_exists(git_folder) || span_ends(path, "/.git");
}

/* The branch that the project's remote has as its HEAD, for the caller to free; or NULL. */
static char *default_branch_of_remote(const struct repository *repository)
{
    static const char *const remotes[] = {"upstream", "origin"};
    for (size_t i = 0; i < COUNT_OF(remotes); i++) {
        AUTO_FREE char *head = xasprintf("refs/remotes/%s/HEAD", remotes[i]);
        AUTO_FREE char *name =
            GIT_VALUE(repository, "for-each-ref", "--format=%(symref:lstrip=3)", head);
        /* The HEAD of a checkout is only the branch that someone was working on. */
        if (name && !remote_is_checkout(repository, remotes[i]))
            return TAKE(name);
    }
    return NULL;
}

/* Fills REFS with the default branch's. Returns its name for the caller to free, or else NULL. */
static char *guess_default_branch(const struct repository *repository, struct strvec *refs)
{
    AUTO_FREE char *of_remote = default_branch_of_remote(repository);
    AUTO_FREE char *configured = GIT_VALUE(repository, "config", "--get", "init.defaultBranch");
    const char *names[] = {of_remote, "main", "master", configured, "trunk"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!names[i])
            continue;
        list_branch_refs(repository, names[i], refs);
        if (refs->count)
            return xstrdup(names[i]);
    }
    return NULL;
}

/* Fills REFS from the value of --default-branch, which may be any revision. */
static struct error *resolve_default_branch(const struct repository *repository, const char *name,
                                            struct strvec *refs)
{
    list_branch_refs(repository, name, refs);
    if (refs->count)
        return NULL;
    char *id = NULL;
    TRY(error_at(git_resolve(repository, name, &id), "--default-branch"));
    strvec_adopt(refs, id);
    return NULL;
}

struct error *branch_point_find(struct branch_point *point, const struct repository *repository,
                                const char *head, const char *default_branch,
                                const struct warner *warner)
{
    AUTO_STRVEC(refs);
    AUTO_FREE char *name = NULL;
    *point = (struct branch_point){0};
    if (default_branch) {
        TRY(resolve_default_branch(repository, default_branch, &refs));
        name = xstrdup(default_branch);
    } else {
        name = guess_default_branch(repository, &refs);
    }
    if (!name) {
        warner_say(warner, "no default branch was found, so HEAD is not judged against a branch "
                           "point; name one with --default-branch");
        return NULL;
    }

    /* Given several refs, git finds the merge base of HEAD and a merge of them all. */
    AUTO_STRVEC(args);
    strvec_extend(&args, (char *[]){"merge-base", (char *)head, NULL});
    strvec_extend(&args, refs.items);
    AUTO_FREE char *id = git_value(repository, (const char *const *)args.items);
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
