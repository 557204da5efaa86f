#include "ghc-perf/base/system/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/random.h"
#include "ghc-perf/base/system/file.h"

enum { MOST_LINKS = 40 }; /* The kernel follows no more than this either. */

/* Unlike realpath, this also follows a link whose target does not exist yet. */
static char *follow_links(const char *path)
{
    char *current = xstrdup(path);
    char target[PATH_MAX];
    for (int depth = 0; depth < MOST_LINKS; depth++) {
        ssize_t length = readlink(current, target, sizeof target - 1);
        if (length < 0)
            break;
        target[length] = '\0';
        AUTO_FREE char *folder = path_folder(current);
        free(current);
        current = path_in(folder, target);
    }
    return current;
}

static char *temporary_name(const char *path)
{
    AUTO_FREE char *folder = path_folder(path);
    AUTO_FREE char *id = random_id();
    return xasprintf("%s/.ghc-perf.%s", folder, id);
}

bool atomic_file_is_stdout(const char *path)
{
    return equal(path, "-") || equal(path, "/dev/stdout");
}

/* Whether PATH names one of our descriptors. The file behind that is not ours to replace. */
static bool names_descriptor(const char *path)
{
    return equal(path, "/dev/stderr") || starts_with(path, "/dev/fd/") ||
           starts_with(path, "/proc/self/fd/");
}

bool atomic_file_is_direct(const char *path)
{
    struct stat status;
    return atomic_file_is_stdout(path) || names_descriptor(path) ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

/* A file with no name leaves nothing behind if we are killed. Not every file system has them. */
static int create_temporary(struct atomic_file *file)
{
    AUTO_FREE char *folder = path_folder(file->path);
    int fd = -1;
    if (path_exists("/proc/self/fd")) /* give_name needs it. */
        fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0) {
        file->temporary = temporary_name(file->path);
        fd = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    struct stat old;
    if (fd >= 0 && stat(file->path, &old) == 0) {
        if (fchown(fd, old.st_uid, old.st_gid) != 0)
            errno = 0; /* Only root may give a file away. */
        fchmod(fd, old.st_mode & 0777);
    }
    return fd;
}

/* In a sticky folder such as /tmp, a file that we may write can still not be renamed over. */
static bool is_protected(const char *path)
{
    AUTO_FREE char *name = path_folder(path);
    struct stat file;
    struct stat folder;
    uid_t user = geteuid();
    return user && stat(path, &file) == 0 && stat(name, &folder) == 0 &&
           (folder.st_mode & S_ISVTX) && file.st_uid != user && folder.st_uid != user;
}

static bool is_replaceable(const char *path)
{
    if (path_is_folder(path) || span_ends(span_of(path), "/")) {
        errno = EISDIR;
        return false;
    }
    if (is_protected(path)) {
        errno = EPERM;
        return false;
    }
    return access(path, W_OK) == 0 || (errno == ENOENT && *path);
}

struct error *atomic_file_open(const char *path, struct atomic_file *file)
{
    *file = (struct atomic_file){.direct = atomic_file_is_direct(path)};
    file->path = file->direct ? xstrdup(path) : follow_links(path);
    int fd = -1;
    if (atomic_file_is_stdout(path))
        fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    else if (file->direct)
        fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
    else if (is_replaceable(file->path))
        fd = create_temporary(file);
    if (fd >= 0)
        file->stream = fdopen(fd, "w");
    if (file->stream)
        return NULL;
    struct error *error = error_errno("cannot write %s", path);
    fd_close(&fd);
    atomic_file_deinit(file);
    return error;
}

static bool give_name(struct atomic_file *file)
{
    if (file->temporary)
        return true;
    AUTO_FREE char *self = xasprintf("/proc/self/fd/%d", fileno(file->stream));
    file->temporary = temporary_name(file->path);
    return linkat(AT_FDCWD, self, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) == 0;
}

static bool publish(const struct atomic_file *file, bool replace)
{
    if (replace)
        return rename(file->temporary, file->path) == 0;
    if (renameat2(AT_FDCWD, file->temporary, AT_FDCWD, file->path, RENAME_NOREPLACE) == 0)
        return true;
    /* NFS lacks RENAME_NOREPLACE, but link does not replace a file either. */
    return errno != EEXIST && link(file->temporary, file->path) == 0;
}

struct error *atomic_file_commit(struct atomic_file *file, bool replace)
{
    bool done = fflush(file->stream) == 0 && !ferror(file->stream);
    if (done && !file->direct)
        done = fsync(fileno(file->stream)) == 0 && give_name(file) && publish(file, replace);
    return done ? NULL : error_errno("cannot write %s", file->path);
}

void atomic_file_deinit(struct atomic_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    *file = (struct atomic_file){0};
}

struct error *atomic_file_write(const char *path, struct span contents)
{
    AUTO(atomic_file_deinit) struct atomic_file file = {0};
    TRY(atomic_file_open(path, &file));
    fwrite(contents.data, 1, contents.length, file.stream);
    return atomic_file_commit(&file, true);
}

struct error *atomic_file_check(const char *path)
{
    if (atomic_file_is_stdout(path))
        return NULL;
    if (atomic_file_is_direct(path))
        return access(path, W_OK) == 0 ? NULL : error_errno("cannot write %s", path);
    AUTO(atomic_file_deinit) struct atomic_file probe = {0};
    return atomic_file_open(path, &probe);
}

struct error *atomic_file_lock(const char *path, int *fd)
{
    for (;;) {
        AUTO_CLOSE int locked = open(path, O_RDWR | O_CLOEXEC);
        if (locked < 0 && errno == ENOENT) {
            *fd = -1;
            return NULL;
        }
        struct stat held;
        struct stat named;
        if (locked < 0 || flock(locked, LOCK_EX) != 0 || fstat(locked, &held) != 0)
            return error_errno("cannot lock %s", path);
        /* The last holder may have replaced the file, and this lock is then on the old one. */
        if (stat(path, &named) == 0 && named.st_ino == held.st_ino && named.st_dev == held.st_dev) {
            *fd = fd_take(&locked);
            return NULL;
        }
    }
}
