/* A git repository, through the git program. */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/subprocess.h"

struct repository {
    char *top;    /* of the user's checkout; the git folder if there is none */
    char *common; /* the git folder that all worktrees share */
    char *named;  /* its own git folder, if GIT_DIR or GIT_WORK_TREE led to it; else NULL */
    bool bare, shallow;
};

/* The one that git would use here. Outside any, the error is ERROR_NO_REPOSITORY. */
MUST_USE struct error *repository_open(struct repository *repository);
MUST_USE struct error *repository_open_at(struct repository *repository, const char *folder);
void repository_deinit(struct repository *repository);
#define AUTO_REPOSITORY(name) AUTO(repository_deinit) struct repository name = {0}
/* Unsets git's variables, which would lead git in another checkout to this one; or sets them. */
void repository_hide(void);
void repository_export(const struct repository *repository);
/* A folder of our own within the git folder, made if need be; for the caller to free. */
MUST_USE struct error *repository_folder(const struct repository *repository, const char *name,
                                         char **path);

#define GIT_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* Runs git, and adds what it prints to OUT, which may be NULL. */
MUST_USE struct error *git_run(const struct repository *repository, const char *const *words,
                               struct span input, struct strbuf *out);
#define GIT(repository, out, ...) git_run(repository, GIT_WORDS(__VA_ARGS__), span_of(""), out)
MUST_USE struct error *git_open(const struct repository *repository, const char *const *words,
                                struct span input, struct subprocess *process);
/* Gives `git update-ref` its ORDERS. Killing us does not stop it, so that it leaves no lock. */
MUST_USE struct error *git_update_refs(const struct repository *repository, const char *reason,
                                       struct span orders);
/* What it prints, trimmed, for the caller to free; NULL if it fails or prints nothing. */
char *git_value(const struct repository *repository, const char *const *words);
#define GIT_VALUE(repository, ...) git_value(repository, GIT_WORDS(__VA_ARGS__))

/* The full name of the commit that REVISION means, for the caller to free. */
MUST_USE struct error *git_resolve(const struct repository *repository, const char *revision,
                                   char **id);
/* In a shallow clone, adds that as a possible cause of ERROR. */
MUST_USE struct error *git_hint_shallow(const struct repository *repository, struct error *error);
/* For the caller to free; NULL if there is no such ref. */
char *git_ref_value(const struct repository *repository, const char *ref);
/* The name of a commit's tree, for the caller to free; NULL if there is no such commit. */
char *git_tree_of(const struct repository *repository, const char *id);
