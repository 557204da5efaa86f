#include "ghc-perf/linux/proc_exe.h"

#include <limits.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"

char *proc_exe_link(pid_t tid)
{
    return xasprintf("/proc/%d/exe", tid);
}

char *proc_exe_path(pid_t tid)
{
    AUTO_FREE char *link = proc_exe_link(tid);
    char path[PATH_MAX];
    ssize_t length = readlink(link, path, sizeof path);
    return length > 0 ? xstrndup(path, (size_t)length) : xstrdup("");
}

struct span proc_path_unmarked(const char *path)
{
    static const char mark[] = " (deleted)";
    struct span text = span_of(path);
    if (span_ends(text, mark))
        text.length -= strlen(mark);
    return text;
}
