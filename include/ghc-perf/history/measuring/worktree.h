/*
 * A checkout of one commit. It lies outside the user's, since cabal, stack and their like look
 * upwards for a project file, and would build the user's present source in place of the commit's.
 */
#pragma once

#include "ghc-perf/base/system/scratch.h"
#include "ghc-perf/git/repository.h"

struct worktree {
    const struct repository *repository;
    char *name, *path;     /* NULL until it is made. */
    struct scratch holder; /* The temporary folder that it lies in. */
    int lock;              /* A lock in the git folder, which shows that the worktree is in use. */
};

/* Checks out the commit ID, with its submodules. */
MUST_USE struct error *worktree_create(struct worktree *worktree,
                                       const struct repository *repository, const char *id);
void worktree_remove(struct worktree *worktree);
/* After a killed ghc-perf, completes its last write to the notes and unregisters its worktrees. */
MUST_USE struct error *worktrees_clean(const struct repository *repository);
