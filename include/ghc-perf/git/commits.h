/* A list of commits, oldest first, in the order of their parents and never of their dates. */
#pragma once

#include "ghc-perf/base/interner.h"
#include "ghc-perf/git/repository.h"

#define NO_COMMIT UINT32_MAX
enum { SHORT_ID = 10 };

struct commit {
    const char *id, *parents, *author, *subject;
    const char *tags; /* separated by ", " */
    const char *body; /* "" unless asked for */
    int64_t time;     /* of the committer */
    uint32_t parent;  /* the place of its first parent in the list, or NO_COMMIT */
    bool mainline;    /* on the line of first parents from the last commit */
    const char *tree;
};

struct commits {
    struct commit *items;
    size_t count, capacity;
    struct interner ids; /* numbers them */
    struct strbuf text;
};

enum commits_flags {
    COMMITS_FIRST_PARENT = 1 << 0,
    COMMITS_WITH_BODIES = 1 << 1,
    COMMITS_ANCESTORS = 1 << 2, /* a lone revision means all of its history too */
};

/*
 * OPERANDS, which end with NULL, are one range such as A..B, or else revisions, each taken as the
 * parent of the next. With none it is the history of HEAD. MOST is 0, or keeps only the newest.
 */
MUST_USE struct error *commits_list(struct commits *commits, const struct repository *repository,
                                    char *const *operands, unsigned flags, unsigned most);
void commits_deinit(struct commits *commits);
#define AUTO_COMMITS(name) AUTO(commits_deinit) struct commits name = {0}
/* Whether WORD is a range such as A..B, and not a path such as ../a. */
bool is_commit_range(const char *word);
