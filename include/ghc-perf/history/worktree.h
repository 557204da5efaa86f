/* A checkout of one commit, inside the git folder and apart from the user's. */
#pragma once

#include "ghc-perf/history/git.h"

struct worktree {
    const struct repository *repository;
    char *name, *path; /* NULL until made */
    int lock;          /* held for as long as it is in use */
};

/* With its submodules. WORKTREE must be removed even if this fails. */
MUST_USE struct error *worktree_create(struct worktree *worktree,
                                       const struct repository *repository, const char *id);
void worktree_remove(struct worktree *worktree);
/* Completes a killed run's last write, and removes the worktrees that it left. */
MUST_USE struct error *worktrees_clean(const struct repository *repository);
