#include "ghc/build/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"

/* Each folder holds a symbolic link of this name, which leads to what is built there. */
#define SOURCE_LINK "source.link"

static void remove_if_source_is_gone(const char *path)
{
    struct stat status;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    bool has_link = fstatat(fd, SOURCE_LINK, &status, AT_SYMLINK_NOFOLLOW) == 0;
    bool is_gone = has_link && fstatat(fd, SOURCE_LINK, &status, 0) != 0 && errno == ENOENT;
    if (is_gone && flock(fd, LOCK_EX | LOCK_NB) == 0)
        folder_remove(path);
}

static void remove_stale_folders(const char *builds)
{
    AUTO_STRVEC(names);
    folder_list(builds, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = xasprintf("%s/%s", builds, names.items[i]);
        remove_if_source_is_gone(path);
    }
}

static struct error *make_folder(const char *path)
{
    return mkdir(path, 0700) == 0 || errno == EEXIST ? NULL : error_errno("cannot create %s", path);
}

static struct error *make_builds_folder(char **path)
{
    AUTO_FREE char *caches = folder_of_caches();
    if (!caches)
        return error_new("there is no folder for caches, as HOME is not set");
    TRY(make_folder(caches));
    AUTO_FREE char *builds = xasprintf("%s/ghc-perf-builds", caches);
    TRY(make_folder(builds));
    *path = TAKE(builds);
    return NULL;
}

struct error *build_folder_open(struct build_folder *folder, const char *source, const char *key)
{
    *folder = (struct build_folder){.lock = -1};
    AUTO_FREE char *builds = NULL;
    TRY(error_hint(make_builds_folder(&builds), "set XDG_CACHE_HOME to a writable folder"));
    remove_stale_folders(builds);
    AUTO_FREE char *path =
        xasprintf("%s/%08x-%08x", builds, span_hash(span_of(source)), span_hash(span_of(key)));
    TRY(make_folder(path));
    AUTO_CLOSE int lock = -1;
    TRY(file_open(path, O_RDONLY | O_DIRECTORY, &lock));
    if (flock(lock, LOCK_EX) != 0)
        return error_errno("cannot lock %s", path);
    if (symlinkat(source, lock, SOURCE_LINK) != 0 && errno != EEXIST)
        return error_errno("cannot write in %s", path);
    *folder = (struct build_folder){.path = TAKE(path), .lock = fd_take(&lock)};
    return NULL;
}

void build_folder_close(struct build_folder *folder)
{
    if (folder->path)
        fd_close(&folder->lock);
    free(TAKE(folder->path));
}
