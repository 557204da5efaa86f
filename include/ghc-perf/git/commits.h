/*
 * Lists of commits. A list is ordered oldest first, by the commits' parent links and never by their
 * dates. Other code refers to a commit of a list by its index.
 */
#pragma once

#include "ghc-perf/base/interner.h"
#include "ghc-perf/git/repository.h"

/* The index of a commit that is not in the list. */
#define NO_COMMIT UINT32_MAX
/* How many digits of a commit's ID are shown to people. */
enum { SHORT_ID = 10 };

/* The texts belong to the list. */
struct commit {
    const char *id, *tree;
    const char *parents; /* their IDs, separated by spaces */
    const char *author, *subject;
    const char *tags; /* separated by ", " */
    const char *body; /* "" without COMMITS_WITH_BODIES */
    int64_t time;     /* the committer's date, in seconds since 1970 */
    uint32_t parent;  /* the index of its first parent, or NO_COMMIT */
    bool mainline;    /* It is the last commit, or first parents lead to it from there. */
};

struct commits {
    struct commit *items;
    size_t count, capacity;
    struct interner ids; /* from a commit's ID to its index */
    struct strbuf text;  /* git's output, which holds the commits' texts */
};

enum commits_flags {
    COMMITS_FIRST_PARENT = 1 << 0, /* Leaves out the commits of merged branches. */
    COMMITS_WITH_BODIES = 1 << 1,
    COMMITS_ANCESTORS = 1 << 2, /* A single revision stands for itself and all its ancestors. */
};

/*
 * Lists the commits that the NULL-terminated OPERANDS name. They are either one range such as A..B,
 * or separate revisions, each of which then counts as the parent of the next. No operands means the
 * whole history of HEAD. Unless MOST is 0, only that many of the newest commits are listed.
 */
MUST_USE struct error *commits_list(struct commits *commits, const struct repository *repository,
                                    char *const *operands, unsigned flags, unsigned most);
void commits_deinit(struct commits *commits);
#define AUTO_COMMITS(name) AUTO(commits_deinit) struct commits name = {0}

/* The index of the commit with this full ID, or NO_COMMIT. */
uint32_t commits_find(const struct commits *commits, struct span id);
/* Whether WORD is a range such as A..B, and not a path such as ../a. */
bool is_commit_range(const char *word);
/* Returns the branch that RANGE ends at, without any remote's name, or NULL. The caller frees it.
 */
char *branch_of_range(const struct repository *repository, const char *range);
