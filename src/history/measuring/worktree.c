#include "ghc-perf/history/measuring/worktree.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "ghc-perf/base/random.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/history/notes/store.h"

/*
 * Each worktree has a claim in the git folder, which is locked while it is in use. `git worktree
 * prune` would also forget the user's own worktrees, if their disk is not mounted.
 */
static void remove_named(const struct repository *repository, const char *name)
{
    AUTO_FREE char *record = xasprintf("%s/worktrees/%s", repository->common, name);
    AUTO_FREE char *claim = xasprintf("%s/ghc-perf/work/%s", repository->common, name);
    folder_remove(record);
    folder_remove(claim);
}

struct error *worktrees_clean(const struct repository *repository)
{
    AUTO(store_close) struct store store;
    AUTO_FREE char *work = NULL;
    AUTO_STRVEC(names);
    TRY(store_open(&store, repository));
    TRY(repository_folder(repository, "work", &work));
    folder_list(work, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *claim = xasprintf("%s/%s", work, names.items[i]);
        AUTO_CLOSE int lock = open(claim, O_RDONLY | O_CLOEXEC);
        if (starts_with(names.items[i], "ghc-perf-") && flock(lock, LOCK_EX | LOCK_NB) == 0)
            remove_named(repository, names.items[i]);
    }
    return NULL;
}

/* Under the store's lock, so that no one takes the folder for a dead run's before we hold it. */
static struct error *reserve(struct worktree *worktree)
{
    AUTO(store_close) struct store store;
    AUTO_FREE char *work = NULL;
    AUTO_FREE char *unique = random_id();
    TRY(store_open(&store, worktree->repository));
    TRY(repository_folder(worktree->repository, "work", &work));
    worktree->name = xasprintf("ghc-perf-%s", unique);
    AUTO_FREE char *claim = xasprintf("%s/%s", work, worktree->name);
    worktree->lock = mkdir(claim, 0777) == 0 ? open(claim, O_RDONLY | O_CLOEXEC) : -1;
    return worktree->lock >= 0 && flock(worktree->lock, LOCK_EX) == 0
               ? NULL
               : error_errno("cannot create %s", claim);
}

/* Whether a build in the folder PATH could find the user's checkout, or another project, above it.
 */
static bool is_under_a_project(const struct repository *repository, const char *path)
{
    static const char *const marks[] = {"cabal.project", "stack.yaml"};
    AUTO_FREE char *folder = path_absolute(path);
    for (char *end = strchr(folder, '\0'); end; end = strrchr(folder, '/')) {
        *end = '\0';
        AUTO_FREE char *git_folder = xasprintf("%s/.git", folder);
        if (equal(folder, repository->top) || equal(git_folder, repository->common))
            return true;
        for (size_t i = 0; i < COUNT_OF(marks); i++) {
            AUTO_FREE char *mark = xasprintf("%s/%s", folder, marks[i]);
            if (path_exists(mark))
                return true;
        }
    }
    return false;
}

/* The user's folder for caches, made if need be; or NULL. */
static char *cache_folder(const struct repository *repository)
{
    const char *chosen = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    char *cache = NULL;
    if (chosen && *chosen == '/')
        cache = xstrdup(chosen);
    else if (home && *home == '/' && !is_under_a_project(repository, home))
        cache = xasprintf("%s/.cache", home);
    if (cache)
        mkdir(cache, 0700);
    return cache;
}

/* A build can be too large for the folder of temporary files, so that is the second choice. */
static struct error *choose_place(struct worktree *worktree)
{
    AUTO_FREE char *cache = cache_folder(worktree->repository);
    const char *parents[] = {cache, scratch_folder(), "/var/tmp"};
    struct error *error = NULL;
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        if (!parents[i] || folder_forbids_running(parents[i]) ||
            is_under_a_project(worktree->repository, parents[i]))
            continue;
        error_destroy(error);
        error = scratch_create(&worktree->place, parents[i]);
        if (!error)
            return NULL;
        scratch_remove(&worktree->place);
    }
    return error_hint(
        error ? error
              : error_new("every temporary folder lies within a project, or is mounted noexec"),
        "set XDG_CACHE_HOME to a writable folder outside any project");
}

struct error *worktree_create(struct worktree *worktree, const struct repository *repository,
                              const char *id)
{
    *worktree = (struct worktree){repository, .lock = -1};
    TRY(reserve(worktree));
    TRY(choose_place(worktree));
    worktree->path = xasprintf("%s/%s", worktree->place.path, worktree->name);
    TRY(GIT(repository, NULL, "-c", "core.hooksPath=/dev/null", "-c", "core.sparseCheckout=false",
            "worktree", "add", "--quiet", "--detach", worktree->path, id));
    AUTO_FREE char *modules = xasprintf("%s/.gitmodules", worktree->path);
    if (!path_exists(modules))
        return NULL;
    /* --init would write to the configuration that the user's checkout shares. */
    return GIT(&(struct repository){.top = worktree->path}, NULL, "-c", "submodule.active=.",
               "submodule", "update", "--quiet", "--checkout", "--recursive");
}

void worktree_remove(struct worktree *worktree)
{
    if (!worktree->name)
        return;
    scratch_remove(&worktree->place);
    remove_named(worktree->repository, worktree->name);
    fd_close(&worktree->lock);
    free(TAKE(worktree->name));
    free(TAKE(worktree->path));
}
