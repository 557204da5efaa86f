#include "ghc-perf/git/repository.h"

#include <errno.h>
#include <sys/stat.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/strvec.h"
#include "ghc-perf/base/system/file.h"

static void add_command(struct strvec *argv, const struct repository *repository,
                        const char *const *words)
{
    strvec_extend(argv, (char *[]){"git", "--no-optional-locks", "-C", repository->top, NULL});
    if (repository->named)
        strvec_extend(argv, (char *[]){"--git-dir", repository->named, NULL});
    if (repository->named && !repository->bare)
        strvec_extend(argv, (char *[]){"--work-tree", repository->top, NULL});
    strvec_extend(argv, (char *const *)words);
}

struct error *git_update_refs(const struct repository *repository, const char *reason,
                              struct span orders)
{
    AUTO_STRVEC(argv);
    add_command(&argv, repository, GIT_WORDS("update-ref", "-m", reason, "--stdin"));
    return subprocess_complete(argv.items, orders);
}

struct error *git_open(const struct repository *repository, const char *const *words,
                       struct span input, struct subprocess *process)
{
    AUTO_STRVEC(argv);
    add_command(&argv, repository, words);
    TRY(subprocess_open(argv.items, input, process));
    process->name = "git";
    return NULL;
}

struct error *git_run(const struct repository *repository, const char *const *words,
                      struct span input, struct strbuf *out)
{
    AUTO_STRBUF(unwanted);
    struct subprocess process = {0};
    TRY(git_open(repository, words, input, &process));
    fd_read_all(fileno(process.output), out ? out : &unwanted);
    return subprocess_close(&process);
}

char *git_value(const struct repository *repository, const char *const *words)
{
    AUTO_STRBUF(out);
    return failed(git_run(repository, words, span_of(""), &out)) ||
                   !span_trim(strbuf_span(&out)).length
               ? NULL
               : span_dup(span_trim(strbuf_span(&out)));
}

/* git names the setting in every language, with the command that cures it. */
static struct error *explain_no_repository(struct error *error)
{
    if (strstr(error->message, "safe.directory"))
        return error;
    if (!error_is(error, ERROR_HELPER_FAILED))
        return error_hint(error, "history needs git");
    error = error_hint(error, "run this in a git repository; 'ghc-perf compare' needs none");
    return error_as(ERROR_NO_REPOSITORY, error);
}

struct error *repository_open(struct repository *repository)
{
    return repository_open_at(repository, ".");
}

struct error *repository_open_at(struct repository *repository, const char *folder)
{
    /* Either may be relative to the current folder, which git will not run in later. */
    bool is_named = getenv("GIT_DIR") || getenv("GIT_WORK_TREE");
    const struct repository here = {.top = is_named ? "." : (char *)folder};
    AUTO_STRBUF(out);
    struct error *error =
        GIT(&here, &out, "rev-parse", "--is-shallow-repository", "--git-common-dir");
    if (error)
        return explain_no_repository(error);
    struct span rest = strbuf_span(&out);
    struct span line;
    span_line(&rest, &line);
    rest.length -= span_ends(rest, "\n");
    AUTO_FREE char *common =
        span_starts(rest, "/") ? span_dup(rest) : xasprintf("%s/%.*s", here.top, SPAN_ARG(rest));
    *repository =
        (struct repository){.common = path_absolute(common), .shallow = span_is(line, "true")};
    repository->top = GIT_VALUE(&here, "rev-parse", "--show-toplevel");
    repository->bare = !repository->top;
    if (repository->bare)
        repository->top = xstrdup(repository->common);
    if (is_named)
        repository->named = GIT_VALUE(&here, "rev-parse", "--absolute-git-dir");
    return NULL;
}

void repository_hide(void)
{
    unsetenv("GIT_DIR");
    unsetenv("GIT_WORK_TREE");
    unsetenv("GIT_COMMON_DIR");
    unsetenv("GIT_INDEX_FILE");
}

void repository_export(const struct repository *repository)
{
    if (repository->named)
        setenv("GIT_DIR", repository->named, 1);
    if (repository->named && !repository->bare)
        setenv("GIT_WORK_TREE", repository->top, 1);
}

void repository_deinit(struct repository *repository)
{
    free(repository->top);
    free(repository->common);
    free(repository->named);
}

struct error *repository_folder(const struct repository *repository, const char *name, char **path)
{
    AUTO_FREE char *ours = xasprintf("%s/ghc-perf", repository->common);
    AUTO_FREE char *folder = xasprintf("%s/%s", ours, name);
    if ((mkdir(ours, 0777) != 0 && errno != EEXIST) ||
        (mkdir(folder, 0777) != 0 && errno != EEXIST))
        return error_errno("cannot create %s", folder);
    *path = TAKE(folder);
    return NULL;
}

struct error *git_hint_shallow(const struct repository *repository, struct error *error)
{
    return repository->shallow
               ? error_hint(error, "this clone is shallow, so try 'git fetch --unshallow'")
               : error;
}

struct error *git_resolve(const struct repository *repository, const char *revision, char **id)
{
    AUTO_FREE char *wanted = xasprintf("%s^{commit}", revision);
    char *found = *revision == '-' || *revision == '^' ? NULL : git_ref_value(repository, wanted);
    if (!found)
        return git_hint_shallow(repository,
                                error_new(equal(revision, "HEAD")
                                              ? "%s has no commit yet"
                                              : "'%s' is not a commit of this repository",
                                          revision));
    *id = found;
    return NULL;
}

char *git_ref_value(const struct repository *repository, const char *ref)
{
    return GIT_VALUE(repository, "rev-parse", "--verify", "--quiet", ref);
}

char *git_tree_of(const struct repository *repository, const char *id)
{
    AUTO_FREE char *wanted = xasprintf("%s^{tree}", id);
    return git_ref_value(repository, wanted);
}
