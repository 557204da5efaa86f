#include "ghc-perf/history/git.h"

#include <errno.h>
#include <sys/stat.h>

#include "ghc-perf/base/file.h"
#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/strvec.h"

struct error *git_open(const char *folder, const char *const *words, struct span input,
                       struct subprocess *process)
{
    AUTO_STRVEC(argv);
    strvec_extend(&argv, (char *[]){"git", "--no-optional-locks", "-C", (char *)folder, NULL});
    strvec_extend(&argv, (char *const *)words);
    TRY(subprocess_open(argv.items, input, process));
    process->name = "git";
    return NULL;
}

struct error *git_run(const char *folder, const char *const *words, struct span input,
                      struct strbuf *out)
{
    AUTO_STRBUF(unwanted);
    struct subprocess process = {0};
    TRY(git_open(folder, words, input, &process));
    fd_read_all(fileno(process.output), out ? out : &unwanted);
    return subprocess_close(&process);
}

char *git_value(const struct repository *repository, const char *const *words)
{
    AUTO_STRBUF(out);
    return failed(git_run(repository->top, words, span_of(""), &out)) ||
                   !span_trim(strbuf_span(&out)).length
               ? NULL
               : span_dup(span_trim(strbuf_span(&out)));
}

struct error *repository_open(struct repository *repository)
{
    AUTO_STRBUF(out);
    struct error *error =
        git_run(".", GIT_WORDS("rev-parse", "--is-shallow-repository", "--git-common-dir"),
                span_of(""), &out);
    if (error)
        return error_hint(
            error, error->code ? "history needs git"
                               : "run this in a git repository; 'ghc-perf compare' needs none");
    struct span rest = strbuf_span(&out);
    struct span line;
    span_line(&rest, &line);
    AUTO_FREE char *common = span_dup(span_head(rest, rest.length - span_ends(rest, "\n")));
    *repository =
        (struct repository){.common = path_absolute(common), .shallow = span_is(line, "true")};
    repository->top = GIT_VALUE(&(struct repository){"."}, "rev-parse", "--show-toplevel");
    repository->bare = !repository->top;
    if (repository->bare)
        repository->top = xstrdup(repository->common);
    /* A hook has these set, and they would lead git in our worktrees to the user's checkout. */
    unsetenv("GIT_DIR");
    unsetenv("GIT_WORK_TREE");
    unsetenv("GIT_INDEX_FILE");
    return NULL;
}

void repository_deinit(struct repository *repository)
{
    free(repository->top);
    free(repository->common);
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

struct error *git_set_ref(const struct repository *repository, const char *ref, const char *value)
{
    return value ? GIT(repository, NULL, "update-ref", ref, value)
                 : GIT(repository, NULL, "update-ref", "-d", ref);
}
