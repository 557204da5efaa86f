#include "ghc-perf/git/uncommitted.h"

#include <fcntl.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/text.h"

/* Results open with a batch marker, and our pages and their data name their maker. */
bool file_is_ours(const char *path, char *const *ours)
{
    static const char *const marks[] = {"//meta//batch//",
                                        "\"meta\",\"batch\"",
                                        "\"meta\", \"batch\"",
                                        ",meta//batch//",
                                        "name=\"generator\" content=\"ghc-perf\"",
                                        "ghcPerfData("};
    char head[1024];
    for (; *ours; ours++)
        if (path_same_file(path, *ours))
            return true;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    ssize_t length = fd < 0 ? 0 : read(fd, head, sizeof head);
    for (size_t i = 0; length > 0 && i < COUNT_OF(marks); i++)
        if (span_find((struct span){head, (size_t)length}, marks[i]))
            return true;
    return false;
}

struct error *uncommitted_changes_find(const struct repository *repository, char *const *ours,
                                       bool untracked_too, char **changes)
{
    AUTO_STRBUF(status);
    const char *first = NULL;
    size_t count = 0;
    if (!repository->bare)
        TRY(GIT(repository, &status, "status", "--porcelain", "-z", "--no-renames",
                untracked_too ? "--untracked-files=all" : "--untracked-files=no"));
    for (const char *entry = strbuf_text(&status); strlen(entry) > 3; entry += strlen(entry) + 1) {
        AUTO_FREE char *path = xasprintf("%s/%s", repository->top, entry + 3);
        if (file_is_ours(path, ours))
            continue;
        first = !first || (*first == '?' && *entry != '?') ? entry : first;
        count++;
    }
    AUTO_FREE char *others = count > 1 ? xasprintf(", and %zu more file%s differ%s", count - 1,
                                                   plural(count - 1), count == 2 ? "s" : "")
                                       : xstrdup("");
    *changes = first ? xasprintf("%s is %s%s", first + 3, *first == '?' ? "not tracked" : "changed",
                                 others)
                     : NULL;
    return NULL;
}
