/*
 * Finding a git repository, and running the git program in it.
 *
 * A revision is anything that git takes as the name of a commit, such as HEAD~2. An ID is the full
 * hexadecimal name of a commit or of another object.
 */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/strvec.h"
#include "ghc-perf/base/system/subprocess.h"

struct repository {
    char *top;    /* the top of the user's checkout, or the git folder if there is no checkout */
    char *common; /* the git folder that all worktrees share */
    /* The checkout's own git folder if GIT_DIR or GIT_WORK_TREE chose it, and otherwise NULL. */
    char *explicit_git_dir;
    bool bare, shallow;
};

/*
 * These open the repository that git would use in the current folder, or in FOLDER. If there is
 * none, the error is ERROR_NO_REPOSITORY.
 */
MUST_USE struct error *repository_open(struct repository *repository);
MUST_USE struct error *repository_open_at(struct repository *repository, const char *folder);
void repository_deinit(struct repository *repository);
#define AUTO_REPOSITORY(name) AUTO(repository_deinit) struct repository name = {0}

/*
 * Removes GIT_DIR and its like from our environment. They would make a git that runs in another
 * checkout work on the user's.
 */
void repository_hide(void);
/* Sets GIT_DIR and GIT_WORK_TREE among a program's VARIABLES, if they chose this repository. */
void repository_export(const struct repository *repository, struct strvec *variables);
/* Makes the folder ghc-perf/NAME in the git folder, unless it exists. The caller frees *PATH. */
MUST_USE struct error *repository_folder(const struct repository *repository, const char *name,
                                         char **path);

/* Makes a NULL-terminated array of git's arguments. */
#define GIT_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Starts git with INPUT as its standard input. The caller reads its output from PROCESS. */
MUST_USE struct error *git_open(const struct repository *repository, const char *const *args,
                                struct span input, struct subprocess *process);
/* Runs git to its end, and appends what it prints to OUT, which may be NULL. */
MUST_USE struct error *git_run(const struct repository *repository, const char *const *args,
                               struct span input, struct strbuf *out);
/* These two call git_run with no input. */
MUST_USE struct error *git_run_list(const struct repository *repository, const struct strvec *args,
                                    struct strbuf *out);
#define GIT(repository, out, ...) git_run(repository, GIT_WORDS(__VA_ARGS__), span_of(""), out)
/* Returns git's trimmed output for the caller to free, or NULL if git fails or prints nothing. */
char *git_value(const struct repository *repository, const char *const *args);
#define GIT_VALUE(repository, ...) git_value(repository, GIT_WORDS(__VA_ARGS__))
/*
 * Takes one NUL-terminated field off *OUTPUT, which is what git printed into a strbuf under -z.
 * Once *OUTPUT is empty, the field is "".
 */
const char *git_take_field(struct span *output);

/*
 * Runs `git update-ref --stdin` on COMMANDS, with REASON for the reflog. That git finishes even if
 * ghc-perf is killed, so it leaves no lock file behind.
 */
MUST_USE struct error *git_update_refs(const struct repository *repository, const char *reason,
                                       struct span commands);

/* Finds the ID of the commit that REVISION names. The caller frees *ID. */
MUST_USE struct error *git_resolve(const struct repository *repository, const char *revision,
                                   char **id);
/* Returns the ID that REF points to, for the caller to free, or NULL if there is no such ref. */
char *git_ref_value(const struct repository *repository, const char *ref);
/* Returns the ID of a commit's tree, for the caller to free, or NULL if there is no such commit. */
char *git_tree_of(const struct repository *repository, const char *id);
/* Returns ERROR. In a shallow clone, its message gains the advice to fetch the whole history. */
MUST_USE struct error *git_hint_shallow(const struct repository *repository, struct error *error);
