#include "ghc-perf/history/measuring/worktree.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "ghc-perf/base/random.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "history/notes/store.h"

/*
 * Each of our worktrees has a marker: an empty folder in the git folder, which is locked while the
 * worktree is in use. This removes the marker and git's record of the worktree. `git worktree
 * prune` is no substitute, as it also forgets the user's own worktrees if their disk is unmounted.
 */
static void forget_worktree(const struct repository *repository, const char *name)
{
    AUTO_FREE char *record = xasprintf("%s/worktrees/%s", repository->common, name);
    AUTO_FREE char *marker = xasprintf("%s/ghc-perf/work/%s", repository->common, name);
    folder_remove(record);
    folder_remove(marker);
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
        AUTO_FREE char *marker = xasprintf("%s/%s", work, names.items[i]);
        AUTO_CLOSE int lock = open(marker, O_RDONLY | O_CLOEXEC);
        if (starts_with(names.items[i], "ghc-perf-") && flock(lock, LOCK_EX | LOCK_NB) == 0)
            forget_worktree(repository, names.items[i]);
    }
    return NULL;
}

/* The store's lock keeps others from taking the marker for a dead run's before we lock it. */
static struct error *create_marker(struct worktree *worktree)
{
    AUTO(store_close) struct store store;
    AUTO_FREE char *work = NULL;
    AUTO_FREE char *unique = random_id();
    TRY(store_open(&store, worktree->repository));
    TRY(repository_folder(worktree->repository, "work", &work));
    worktree->name = xasprintf("ghc-perf-%s", unique);
    AUTO_FREE char *marker = xasprintf("%s/%s", work, worktree->name);
    if (mkdir(marker, 0777) == 0)
        worktree->lock = open(marker, O_RDONLY | O_CLOEXEC);
    if (worktree->lock < 0 || flock(worktree->lock, LOCK_EX) != 0)
        return error_errno("cannot create %s", marker);
    return NULL;
}

/* Whether a build in PATH could find the user's checkout, or another project, above it. */
static bool is_under_a_project(const struct repository *repository, const char *path)
{
    static const char *const project_files[] = {"cabal.project", "stack.yaml"};
    AUTO_FREE char *folder = path_absolute(path);
    for (char *end = strchr(folder, '\0'); end; end = strrchr(folder, '/')) {
        *end = '\0';
        AUTO_FREE char *git_folder = xasprintf("%s/.git", folder);
        if (equal(folder, repository->top) || equal(git_folder, repository->common))
            return true;
        for (size_t i = 0; i < COUNT_OF(project_files); i++) {
            AUTO_FREE char *project_file = xasprintf("%s/%s", folder, project_files[i]);
            if (path_exists(project_file))
                return true;
        }
    }
    return false;
}

/* Returns the user's folder for caches, which it makes if need be, or NULL. */
static char *cache_folder(const struct repository *repository)
{
    AUTO_FREE char *cache = folder_of_caches();
    AUTO_FREE char *parent = cache ? path_folder(cache) : NULL;
    if (!cache || is_under_a_project(repository, parent))
        return NULL;
    mkdir(cache, 0700);
    return TAKE(cache);
}

/* A build can be too large for the folder of temporary files, so that is the second choice. */
static struct error *create_holder(struct worktree *worktree)
{
    AUTO_FREE char *cache = cache_folder(worktree->repository);
    const char *parents[] = {cache, scratch_folder(), "/var/tmp"};
    struct error *error = NULL;
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        if (!parents[i] || folder_forbids_running(parents[i]) ||
            is_under_a_project(worktree->repository, parents[i]))
            continue;
        error_destroy(error);
        error = scratch_create(&worktree->holder, parents[i]);
        if (!error)
            return NULL;
        scratch_remove(&worktree->holder);
    }
    if (!error)
        error = error_new("every temporary folder lies within a project, or is mounted noexec");
    return error_hint(error, "set XDG_CACHE_HOME to a writable folder outside any project");
}

static struct error *check_out(struct worktree *worktree, const char *id)
{
    const struct repository *repository = worktree->repository;
    TRY(create_marker(worktree));
    TRY(create_holder(worktree));
    worktree->path = xasprintf("%s/%s", worktree->holder.path, worktree->name);
    TRY(GIT(repository, NULL, "-c", "core.hooksPath=/dev/null", "-c", "core.sparseCheckout=false",
            "worktree", "add", "--quiet", "--detach", worktree->path, id));
    AUTO_FREE char *modules = xasprintf("%s/.gitmodules", worktree->path);
    if (!path_exists(modules))
        return NULL;
    /* --init would write to the configuration that the user's checkout shares. */
    return GIT(&(struct repository){.top = worktree->path}, NULL, "-c", "submodule.active=.",
               "submodule", "update", "--quiet", "--checkout", "--recursive");
}

struct error *worktree_create(struct worktree *worktree, const struct repository *repository,
                              const char *id)
{
    *worktree = (struct worktree){.repository = repository, .lock = -1};
    struct error *error = check_out(worktree, id);
    if (error)
        worktree_remove(worktree);
    return error;
}

void worktree_remove(struct worktree *worktree)
{
    if (!worktree->name)
        return;
    scratch_remove(&worktree->holder);
    forget_worktree(worktree->repository, worktree->name);
    fd_close(&worktree->lock);
    free(TAKE(worktree->name));
    free(TAKE(worktree->path));
}
