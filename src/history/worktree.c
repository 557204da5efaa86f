#include "ghc-perf/history/worktree.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "ghc-perf/base/file.h"
#include "ghc-perf/base/folder.h"
#include "ghc-perf/base/random.h"
#include "ghc-perf/history/store.h"

/* `git worktree prune` would also forget the user's own, if their disk is not mounted. */
static void remove_named(const struct repository *repository, const char *name)
{
    AUTO_FREE char *record = xasprintf("%s/worktrees/%s", repository->common, name);
    AUTO_FREE char *holder = xasprintf("%s/ghc-perf/work/%s", repository->common, name);
    folder_remove(record);
    folder_remove(holder);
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
        AUTO_FREE char *holder = xasprintf("%s/%s", work, names.items[i]);
        AUTO_CLOSE int lock = open(holder, O_RDONLY | O_CLOEXEC);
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
    AUTO_FREE char *holder = xasprintf("%s/%s", work, worktree->name);
    worktree->path = xasprintf("%s/%s", holder, worktree->name);
    worktree->lock = mkdir(holder, 0777) == 0 ? open(holder, O_RDONLY | O_CLOEXEC) : -1;
    return worktree->lock >= 0 && flock(worktree->lock, LOCK_EX) == 0
               ? NULL
               : error_errno("cannot create %s", holder);
}

struct error *worktree_create(struct worktree *worktree, const struct repository *repository,
                              const char *id)
{
    *worktree = (struct worktree){repository, .lock = -1};
    TRY(reserve(worktree));
    TRY(GIT(repository, NULL, "-c", "core.hooksPath=/dev/null", "-c", "core.sparseCheckout=false",
            "worktree", "add", "--quiet", "--detach", worktree->path, id));
    AUTO_FREE char *modules = xasprintf("%s/.gitmodules", worktree->path);
    /* --init would write to the configuration that the user's checkout shares. */
    return path_exists(modules)
               ? git_run(worktree->path,
                         GIT_WORDS("-c", "submodule.active=.", "submodule", "update", "--quiet",
                                   "--checkout", "--recursive"),
                         span_of(""), NULL)
               : NULL;
}

void worktree_remove(struct worktree *worktree)
{
    if (!worktree->name)
        return;
    remove_named(worktree->repository, worktree->name);
    fd_close(&worktree->lock);
    free(TAKE(worktree->name));
    free(TAKE(worktree->path));
}
