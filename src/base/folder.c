#include "ghc-perf/base/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ghc-perf/base/file.h"
#include "ghc-perf/base/memory.h"

bool folder_list(const char *path, struct strvec *names)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    for (struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            strvec_add(names, entry->d_name);
    closedir(folder);
    strvec_sort(names);
    return true;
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

struct error *folder_create_scratch(char **path)
{
    AUTO_FREE char *name = xasprintf("%s/ghc-perf.XXXXXX", scratch_folder());
    if (!mkdtemp(name) || !(*path = realpath(name, NULL)))
        return error_hint(error_errno("cannot create a folder in %s", scratch_folder()),
                          "set TMPDIR to a writable folder");
    return NULL;
}

static void remove_within(int parent, const char *name)
{
    struct stat status;
    if (unlinkat(parent, name, 0) == 0 ||
        fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISDIR(status.st_mode))
        return;
    fchmodat(parent, name, S_IRWXU, 0);
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!equal(entry->d_name, ".") && !equal(entry->d_name, ".."))
            remove_within(fd, entry->d_name);
    closedir(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void folder_remove(const char *path)
{
    remove_within(AT_FDCWD, path);
}
