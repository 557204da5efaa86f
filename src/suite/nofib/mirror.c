#include "suite/nofib/mirror.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "suite/nofib/program.h"

static struct error *copy_file(const char *original, const char *copy, mode_t permissions)
{
    AUTO_STRBUF(bytes);
    TRY(file_read(original, &bytes));
    AUTO_CLOSE int fd = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions | S_IWUSR);
    if (fd < 0 || !fd_write_all(fd, strbuf_span(&bytes)))
        return error_errno("cannot write %s", copy);
    return NULL;
}

/* Links are followed, so nothing in the copy leads back. The kernel ends any circle of them. */
static struct error *copy_folder(const char *original, const char *copy)
{
    TRY(folder_create(copy));
    AUTO_STRVEC(names);
    if (!folder_list_all(original, &names))
        return error_errno("cannot read %s", original);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *from = xasprintf("%s/%s", original, names.items[i]);
        AUTO_FREE char *to = xasprintf("%s/%s", copy, names.items[i]);
        struct stat status;
        if (equal(names.items[i], OUTPUT_FOLDER) || stat(from, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode))
            TRY(copy_folder(from, to));
        else if (S_ISREG(status.st_mode))
            TRY(copy_file(from, to, status.st_mode & ACCESSPERMS));
    }
    return NULL;
}

struct error *mirror_create(const char *mirror, const char *tree, const char *name)
{
    if (!*name)
        return copy_folder(tree, mirror);
    AUTO_FREE char *next = xstrndup(name, strcspn(name, "/"));
    AUTO_STRVEC(names);
    TRY(folder_create(mirror));
    /* Hidden files are left out, as a compiler's tools must not find the tree's .git. */
    folder_list(tree, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *original = xasprintf("%s/%s", tree, names.items[i]);
        AUTO_FREE char *link = xasprintf("%s/%s", mirror, names.items[i]);
        if (!equal(names.items[i], next) && symlink(original, link) != 0)
            return error_errno("cannot create %s", link);
    }
    AUTO_FREE char *inner_mirror = xasprintf("%s/%s", mirror, next);
    AUTO_FREE char *inner_tree = xasprintf("%s/%s", tree, next);
    const char *rest = name + strlen(next);
    return mirror_create(inner_mirror, inner_tree, *rest ? rest + strlen("/") : rest);
}
