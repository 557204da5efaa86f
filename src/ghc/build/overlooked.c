#include "ghc/build/overlooked.h"

#include <sys/stat.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/folder.h"

static bool is_after(struct timespec time, struct file_stamp stamp)
{
    return time.tv_sec != stamp.seconds ? time.tv_sec > stamp.seconds
                                        : time.tv_nsec > stamp.nanoseconds;
}

static bool is_source_name(const char *name)
{
    static const char *const endings[] = {".hs", ".lhs", ".hs-boot", ".hsc", ".x", ".y",
                                          ".c",  ".cc",  ".cpp",     ".cmm", NULL};
    return one_of(or_empty(strrchr(name, '.')), endings);
}

/*
 * No program can set back the time of an inode's last change. A moved folder counts too. Links to
 * folders may form a circle, so none is followed within a folder that IS_LINKED.
 */
static bool is_or_holds_overlooked(const char *path, bool is_linked, struct file_stamp built)
{
    struct stat link, status;
    if (equal(path_base(path), "dist-newstyle") || lstat(path, &link) != 0 ||
        stat(path, &status) != 0)
        return false;
    bool is_link = S_ISLNK(link.st_mode);
    bool has_changed = is_after(link.st_ctim, built) || is_after(status.st_ctim, built);
    bool is_backdated = has_changed && !is_after(status.st_mtim, built);
    if (span_ends(span_of(path), ".h"))
        return has_changed;
    if (!S_ISDIR(status.st_mode))
        return is_backdated && is_source_name(path_base(path));
    if (is_backdated || (is_link && is_linked))
        return is_backdated;
    AUTO_STRVEC(names);
    folder_list(path, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *inner = xasprintf("%s/%s", path, names.items[i]);
        if (is_or_holds_overlooked(inner, is_linked || is_link, built))
            return true;
    }
    return false;
}

/* A LINE of a package's description may name sources outside the package's FOLDER. */
static bool names_overlooked_source(const char *line, const char *folder, struct file_stamp built)
{
    static const char separators[] = " \t\r,:\"";
    const char *word = line + strspn(line, separators);
    while (*word && !starts_with(word, "--")) {
        int length = (int)strcspn(word, separators);
        AUTO_FREE char *outside = xasprintf("%s/%.*s", folder, length, word);
        if (starts_with(word, "../") && is_or_holds_overlooked(outside, false, built))
            return true;
        word += length;
        word += strspn(word, separators);
    }
    return false;
}

bool has_overlooked_source(const char *folder, const char *name, struct file_stamp built)
{
    AUTO_FREE char *description = xasprintf("%s/%s.cabal", folder, name);
    AUTO_STRBUF(text);
    failed(file_read(description, &text));
    struct span rest = strbuf_span(&text);
    struct span line;
    while (span_line(&rest, &line)) {
        AUTO_FREE char *words = span_dup(line);
        if (names_overlooked_source(words, folder, built))
            return true;
    }
    return is_or_holds_overlooked(folder, false, built);
}
