#include "ghc-perf/base/system/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"

struct error *folder_create(const char *path)
{
    return mkdir(path, 0777) == 0 ? NULL : error_errno("cannot create %s", path);
}

static bool is_self_or_parent(const char *name)
{
    return equal(name, ".") || equal(name, "..");
}

static bool is_hidden(const char *name)
{
    return name[0] == '.';
}

static bool list_without(bool (*is_left_out)(const char *), const char *path, struct strvec *names)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (!is_left_out(entry->d_name))
            strvec_add(names, entry->d_name);
    closedir(folder);
    strvec_sort(names);
    return true;
}

bool folder_list(const char *path, struct strvec *names)
{
    return list_without(is_hidden, path, names);
}

bool folder_list_all(const char *path, struct strvec *names)
{
    return list_without(is_self_or_parent, path, names);
}

void folder_list_files(const char *path, struct strvec *paths)
{
    AUTO_STRVEC(names);
    folder_list_all(path, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *inner = xasprintf("%s/%s", path, names.items[i]);
        struct stat status;
        if (lstat(inner, &status) == 0 && S_ISDIR(status.st_mode))
            folder_list_files(inner, paths);
        else
            strvec_adopt(paths, TAKE(inner));
    }
}

void folder_empty(const char *path)
{
    AUTO_STRVEC(names);
    folder_list(path, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *file = xasprintf("%s/%s", path, names.items[i]);
        unlink(file);
    }
}

uint64_t folder_room(const char *path)
{
    struct statvfs disk;
    if (statvfs(path, &disk) != 0)
        return UINT64_MAX;
    bool has_inodes = !disk.f_files || disk.f_favail;
    return has_inodes ? disk.f_bavail * disk.f_frsize : 0;
}

bool disk_ran_out(uint64_t room, struct span said)
{
    enum { FULL = 1 << 20, NEARLY_FULL = 1 << 30 }; /* In free bytes. */
    if (room < FULL || span_find(said, strerror(EDQUOT)))
        return true;
    /* A linker removes its output when it runs out of room, so the disk is then nearly full. */
    return room < NEARLY_FULL && span_find(said, strerror(ENOSPC));
}

bool folder_forbids_running(const char *path)
{
    struct statvfs disk;
    return statvfs(path, &disk) == 0 && (disk.f_flag & ST_NOEXEC);
}

static void remove_within(int parent, const char *name)
{
    struct stat status;
    if (unlinkat(parent, name, 0) == 0 ||
        fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISDIR(status.st_mode))
        return;
    /* A folder of another user cannot be opened up, but may still allow what follows. */
    if (fchmodat(parent, name, S_IRWXU, 0) != 0 && errno != EPERM)
        return;
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder)
        return;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (!is_self_or_parent(entry->d_name))
            remove_within(fd, entry->d_name);
    closedir(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void folder_remove(const char *path)
{
    remove_within(AT_FDCWD, path);
}

char *folder_of_caches(void)
{
    const char *chosen = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (chosen && *chosen == '/')
        return xstrdup(chosen);
    return home && *home == '/' ? xasprintf("%s/.cache", home) : NULL;
}
