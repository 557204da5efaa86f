#include "ghc-perf/git/repository.h"

#include <errno.h>
#include <sys/stat.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/process_env.h"

static void build_argv(struct strvec *argv, const struct repository *repository,
                       const char *const *args)
{
    strvec_extend(argv, (char *[]){"git", "--no-optional-locks", "-C", repository->top, NULL});
    if (repository->explicit_git_dir) {
        strvec_extend(argv, (char *[]){"--git-dir", repository->explicit_git_dir, NULL});
        if (!repository->bare)
            strvec_extend(argv, (char *[]){"--work-tree", repository->top, NULL});
    }
    strvec_extend(argv, (char *const *)args);
}

struct error *git_update_refs(const struct repository *repository, const char *reason,
                              struct span commands)
{
    AUTO_STRVEC(argv);
    build_argv(&argv, repository, GIT_WORDS("update-ref", "-m", reason, "--stdin"));
    return subprocess_complete(argv.items, commands);
}

struct error *git_open(const struct repository *repository, const char *const *args,
                       struct span input, struct subprocess *process)
{
    AUTO_STRVEC(argv);
    build_argv(&argv, repository, args);
    TRY(subprocess_open(argv.items, input, process));
    process->name = "git"; /* It pointed into ARGV, which is about to be freed. */
    return NULL;
}

struct error *git_run(const struct repository *repository, const char *const *args,
                      struct span input, struct strbuf *out)
{
    AUTO_STRBUF(discarded);
    struct subprocess process = {0};
    TRY(git_open(repository, args, input, &process));
    fd_read_all(fileno(process.output), out ? out : &discarded);
    return subprocess_close(&process);
}

struct error *git_run_list(const struct repository *repository, const struct strvec *args,
                           struct strbuf *out)
{
    return git_run(repository, (const char *const *)args->items, span_of(""), out);
}

char *git_value(const struct repository *repository, const char *const *args)
{
    AUTO_STRBUF(out);
    if (failed(git_run(repository, args, span_of(""), &out)))
        return NULL;
    struct span value = span_trim(strbuf_span(&out));
    return value.length ? span_dup(value) : NULL;
}

const char *git_take_field(struct span *output)
{
    const char *field = output->data;
    struct span with_terminator = span_head(*output, strlen(field) + 1);
    *output = span_skip(*output, with_terminator.length);
    return field;
}

static struct error *explain_open_failure(struct error *error)
{
    /*
     * git refuses another user's repository with a message that gives the cure already. That
     * message names this setting, whatever language it is in.
     */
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
    /*
     * These variables may be relative to the current folder. They are resolved there, once, since
     * later calls run git at the top of the checkout.
     */
    bool is_explicit = getenv("GIT_DIR") || getenv("GIT_WORK_TREE");
    const struct repository here = {.top = is_explicit ? "." : (char *)folder};
    AUTO_STRBUF(out);
    struct error *error =
        GIT(&here, &out, "rev-parse", "--is-shallow-repository", "--git-common-dir");
    if (error)
        return explain_open_failure(error);

    /* All that follows the first line is the path, which may itself hold a newline. */
    struct span path = strbuf_span(&out);
    struct span is_shallow;
    span_line(&path, &is_shallow);
    if (span_ends(path, "\n"))
        path.length--;
    AUTO_FREE char *common =
        span_starts(path, "/") ? span_dup(path) : xasprintf("%s/%.*s", here.top, SPAN_ARG(path));

    *repository = (struct repository){
        .common = path_absolute(common),
        .shallow = span_is(is_shallow, "true"),
    };
    repository->top = GIT_VALUE(&here, "rev-parse", "--show-toplevel");
    repository->bare = !repository->top;
    if (repository->bare)
        repository->top = xstrdup(repository->common);
    if (is_explicit)
        repository->explicit_git_dir = GIT_VALUE(&here, "rev-parse", "--absolute-git-dir");
    return NULL;
}

void repository_deinit(struct repository *repository)
{
    free(repository->top);
    free(repository->common);
    free(repository->explicit_git_dir);
    *repository = (struct repository){0};
}

void repository_hide(void)
{
    unsetenv("GIT_DIR");
    unsetenv("GIT_WORK_TREE");
    unsetenv("GIT_COMMON_DIR");
    unsetenv("GIT_INDEX_FILE");
}

void repository_export(const struct repository *repository, struct strvec *variables)
{
    if (!repository->explicit_git_dir)
        return;
    variables_set(variables, xasprintf("GIT_DIR=%s", repository->explicit_git_dir));
    if (!repository->bare)
        variables_set(variables, xasprintf("GIT_WORK_TREE=%s", repository->top));
}

static bool ensure_folder(const char *path)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

struct error *repository_folder(const struct repository *repository, const char *name, char **path)
{
    AUTO_FREE char *parent = xasprintf("%s/ghc-perf", repository->common);
    AUTO_FREE char *folder = xasprintf("%s/%s", parent, name);
    if (!ensure_folder(parent) || !ensure_folder(folder))
        return error_errno("cannot create %s", folder);
    *path = TAKE(folder);
    return NULL;
}

struct error *git_hint_shallow(const struct repository *repository, struct error *error)
{
    if (!repository->shallow)
        return error;
    return error_hint(error, "this clone is shallow, so try 'git fetch --unshallow'");
}

static struct error *unknown_revision(const char *revision)
{
    if (equal(revision, "HEAD"))
        return error_new("HEAD has no commit yet");
    return error_new("'%s' is not a commit of this repository", revision);
}

struct error *git_resolve(const struct repository *repository, const char *revision, char **id)
{
    /* git would take the first for an option, and the second for a commit to exclude. */
    bool is_malformed = *revision == '-' || *revision == '^';
    AUTO_FREE char *as_commit = xasprintf("%s^{commit}", revision);
    char *found = is_malformed ? NULL : git_ref_value(repository, as_commit);
    if (!found)
        return git_hint_shallow(repository, unknown_revision(revision));
    *id = found;
    return NULL;
}

char *git_ref_value(const struct repository *repository, const char *ref)
{
    return GIT_VALUE(repository, "rev-parse", "--verify", "--quiet", ref);
}

char *git_tree_of(const struct repository *repository, const char *id)
{
    AUTO_FREE char *as_tree = xasprintf("%s^{tree}", id);
    return git_ref_value(repository, as_tree);
}
