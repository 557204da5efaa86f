#include "ghc-perf/git/uncommitted.h"

#include <fcntl.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"

bool file_is_our_output(const char *path)
{
    static const char *const signatures[] = {
        /* Results open with a batch marker, in each of their encodings. */
        "//meta//batch//",
        "\"meta\",\"batch\"",
        "\"meta\", \"batch\"",
        ",meta//batch//",
        /* Pages, and the scripts that hold their data, name ghc-perf. */
        "name=\"generator\" content=\"ghc-perf\"",
        "ghcPerfData(",
    };
    char head[1024];
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, head, sizeof head);
    if (length <= 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (span_find((struct span){head, (size_t)length}, signatures[i]))
            return true;
    return false;
}

static bool is_among(const char *path, char *const *paths)
{
    for (size_t i = 0; paths[i]; i++)
        if (path_same_file(path, paths[i]))
            return true;
    return false;
}

/* An entry of `git status --porcelain` is two letters of status, a space and a path. */
static const char *entry_path(const char *entry)
{
    return entry + strlen("XY ");
}

static bool entry_is_untracked(const char *entry)
{
    return *entry == '?';
}

/* Names the file of the entry EXAMPLE, and says how many OTHERS differ too. */
static char *describe_changes(const char *example, size_t others)
{
    struct strbuf phrase = {0};
    strbuf_printf(&phrase, "%s is %s", entry_path(example),
                  entry_is_untracked(example) ? "not tracked" : "changed");
    if (others)
        strbuf_printf(&phrase, ", and %zu more %s", others,
                      others == 1 ? "file differs" : "files differ");
    return strbuf_take(&phrase);
}

struct error *uncommitted_changes_find(const struct repository *repository, char *const *ignored,
                                       bool untracked_too, char **changes)
{
    AUTO_STRBUF(status);
    if (!repository->bare)
        TRY(GIT(repository, &status, "status", "--porcelain", "-z", "--no-renames",
                untracked_too ? "--untracked-files=all" : "--untracked-files=no"));

    /* The example is the first changed file or, if there is none, the first untracked one. */
    const char *example = NULL;
    size_t count = 0;
    for (struct span rest = strbuf_span(&status); rest.length;) {
        const char *entry = git_take_field(&rest);
        if (strlen(entry) <= strlen("XY "))
            break;
        AUTO_FREE char *path = xasprintf("%s/%s", repository->top, entry_path(entry));
        if (is_among(path, ignored) || file_is_our_output(path))
            continue;
        if (!example || (entry_is_untracked(example) && !entry_is_untracked(entry)))
            example = entry;
        count++;
    }
    *changes = example ? describe_changes(example, count - 1) : NULL;
    return NULL;
}
