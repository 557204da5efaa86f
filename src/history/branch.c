#include "ghc-perf/history/branch.h"

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/strvec.h"

/* Adds the refs of the branch NAME, here and on every remote. Any of them may be the newest. */
static void list_copies(const struct repository *repository, const char *name, struct strvec *refs)
{
    AUTO_FREE char *local = xasprintf("refs/heads/%s", name);
    AUTO_FREE char *remote = xasprintf("refs/remotes/*/%s", name);
    AUTO_FREE char *listing =
        GIT_VALUE(repository, "for-each-ref", "--format=%(refname)", local, remote);
    struct span rest = span_of(listing ? listing : "");
    /* A pattern also matches the refs in a folder of that name. */
    for (struct span ref; span_line(&rest, &ref);)
        if (span_ends(ref, local + strlen("refs/heads")))
            strvec_adopt(refs, span_dup(ref));
}

/* The branch that a remote calls its default, preferring origin's; or NULL. */
static char *default_of_remote(const struct repository *repository)
{
    static const char *const patterns[] = {"refs/remotes/origin/HEAD", "refs/remotes/*/HEAD"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        char *name = GIT_VALUE(repository, "for-each-ref", "--count=1",
                               "--format=%(symref:lstrip=3)", patterns[i]);
        if (name)
            return name;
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
