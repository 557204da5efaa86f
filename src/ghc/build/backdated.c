#include "ghc/build/backdated.h"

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
    static const char *const endings[] = {".hs", ".lhs", ".hs-boot", ".hsc", ".x",
                                          ".y",  ".c",   ".h",       NULL};
    return one_of(or_empty(strrchr(name, '.')), endings);
}

/* No program can set back the time of an inode's last change. A moved folder counts too. */
bool has_backdated_source(const char *folder, struct file_stamp built)
{
    AUTO_STRVEC(names);
    folder_list(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = xasprintf("%s/%s", folder, names.items[i]);
        struct stat status;
        if (equal(names.items[i], "dist-newstyle") || lstat(path, &status) != 0)
            continue;
        bool is_folder = S_ISDIR(status.st_mode);
        bool is_backdated = is_after(status.st_ctim, built) && !is_after(status.st_mtim, built);
        if (is_backdated && (is_folder || is_source_name(names.items[i])))
            return true;
        if (is_folder && has_backdated_source(path, built))
            return true;
    }
    return false;
}
