#include "ghc-perf/base/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"

void fd_close(int *fd)
{
    int code = errno;
    if (*fd >= 0)
        close(fd_take(fd));
    errno = code;
}

static bool may_retry(int fd, short events)
{
    if (errno == EAGAIN)
        return poll(&(struct pollfd){.fd = fd, .events = events}, 1, -1) >= 0 || errno == EINTR;
    return errno == EINTR;
}

bool fd_write_all(int fd, struct span bytes)
{
    while (bytes.length) {
        ssize_t written = write(fd, bytes.data, bytes.length);
        if (written >= 0)
            bytes = span_skip(bytes, (size_t)written);
        else if (!may_retry(fd, POLLOUT))
            return false;
    }
    return true;
}

bool fd_read_all(int fd, struct strbuf *out)
{
    struct stat status;
    size_t step = fstat(fd, &status) == 0 && status.st_size > 0 ? (size_t)status.st_size : 0;
    for (step += 1 << 14;; step = 1 << 14) {
        ssize_t got = read(fd, strbuf_reserve(out, step), step);
        strbuf_resize(out, out->length + (got > 0 ? (size_t)got : 0));
        if (got == 0)
            return true;
        if (got < 0 && !may_retry(fd, POLLIN))
            return false;
    }
}

struct error *file_open(const char *path, int flags, int *fd)
{
    int opened = open(path, flags | O_CLOEXEC | O_NOCTTY, 0666);
    if (opened < 0)
        return error_errno("cannot %s %s", (flags & O_ACCMODE) == O_RDONLY ? "read" : "write",
                           path);
    *fd = opened;
    return NULL;
}

struct error *file_read(const char *path, struct strbuf *out)
{
    AUTO_CLOSE int fd = -1;
    if (!equal(path, "-"))
        TRY(file_open(path, O_RDONLY, &fd));
    if (!fd_read_all(fd < 0 ? STDIN_FILENO : fd, out))
        return error_errno("cannot read %s", path);
    return NULL;
}

struct error *file_read_text(const char *path, struct strbuf *out)
{
    enum { STEP = 1 << 20, LARGEST_GIB = 2 };
    const size_t largest = (size_t)LARGEST_GIB << 30;
    AUTO_CLOSE int opened = -1;
    struct stat status;
    if (!equal(path, "-"))
        TRY(file_open(path, O_RDONLY, &opened));
    int fd = opened < 0 ? STDIN_FILENO : opened;
    size_t size = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    for (ssize_t got = 1; got && size <= largest && out->length <= largest;) {
        size_t step = out->length < size ? size - out->length : size ? 1 : STEP;
        got = read(fd, strbuf_reserve(out, step + 1), step);
        if (got < 0 && !may_retry(fd, POLLIN))
            return error_errno("cannot read %s", path);
        strbuf_resize(out, out->length + (got > 0 ? (size_t)got : 0));
        if (!size && out->length >= STEP && !out->data[0] && !out->data[1])
            return error_new("%s is not text", path);
    }
    return size > largest || out->length > largest
               ? error_new("%s is over %d GiB, the most that is read", path, LARGEST_GIB)
               : NULL;
}

char *file_read_value(const char *path)
{
    AUTO_STRBUF(text);
    return failed(file_read(path, &text)) ? NULL : span_dup(span_trim(strbuf_span(&text)));
}

char *file_read_field(const char *path, const char *key)
{
    /* One read: on a large machine the rest of /proc/cpuinfo is slow to produce. */
    char text[4096];
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, text, sizeof text);
    struct span rest = {text, length < 0 ? 0 : (size_t)length};
    struct span line;
    struct span name;
    while (span_line(&rest, &line))
        if (span_split(&line, ":", &name) && line.data && span_is(span_trim(name), key))
            return span_dup(span_trim(line));
    return NULL;
}

const char *scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

struct error *file_create_scratch(int *fd)
{
    AUTO_FREE char *path = xasprintf("%s/ghc-perf.XXXXXX", scratch_folder());
    int opened = mkostemp(path, O_CLOEXEC);
    if (opened < 0)
        return error_hint(error_errno("cannot create a file in %s", scratch_folder()),
                          "set TMPDIR to a writable folder");
    unlink(path);
    *fd = opened;
    return NULL;
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool same_inode(const char *a, const char *b, mode_t type)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && (first.st_mode & S_IFMT) == type &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool path_same_file(const char *a, const char *b)
{
    if (path_exists(a) || path_exists(b))
        return same_inode(a, b, S_IFREG);
    AUTO_FREE char *first = path_folder(a);
    AUTO_FREE char *second = path_folder(b);
    return equal(path_base(a), path_base(b)) && same_inode(first, second, S_IFDIR);
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? xstrndup(path, slash == path ? 1 : (size_t)(slash - path)) : xstrdup(".");
}

static bool is_runnable(const char *path)
{
    if (path_is_folder(path)) {
        errno = EISDIR;
        return false;
    }
    return access(path, X_OK) == 0;
}

struct error *path_find_program(const char *name, char **path)
{
    if (strchr(name, '/')) {
        if (!is_runnable(name))
            return error_errno("cannot run %s", name);
        *path = xstrdup(name);
        return NULL;
    }
    const char *search = getenv("PATH");
    struct span rest = span_of(search ? search : "/usr/local/bin:/usr/bin:/bin");
    struct span folder;
    while (*name && span_split(&rest, ":", &folder)) {
        AUTO_FREE char *candidate =
            xasprintf("%.*s%s/%s", SPAN_ARG(folder), folder.length ? "" : ".", name);
        if (is_runnable(candidate)) {
            *path = TAKE(candidate);
            return NULL;
        }
    }
    struct error *error = error_new("cannot run '%s': no such program in PATH", name);
    return is_runnable(name) ? error_hint(error, "for the one in this folder, type ./%s", name)
                             : error;
}

char *path_absolute(const char *path)
{
    char *resolved = realpath(path, NULL);
    return resolved ? resolved : xstrdup(path);
}

struct file_stamp file_stamp_of(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0
               ? (struct file_stamp){status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec}
               : (struct file_stamp){0};
}

/* A build may write the same bytes again, so the date serves only where it is too large to read. */
void file_fingerprint(struct strbuf *out, const char *path)
{
    enum { LARGEST_READ = 1 << 26 };
    struct stat status;
    AUTO_STRBUF(bytes);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    bool read = status.st_size <= LARGEST_READ && !failed(file_read(path, &bytes));
    strbuf_printf(out, " %jd %jd", (intmax_t)status.st_size,
                  read ? (intmax_t)span_hash(strbuf_span(&bytes)) : (intmax_t)status.st_mtime);
}

const char *path_within(const char *path, const char *top)
{
    const char *rest = path && starts_with(path, top) ? path + strlen(top) : NULL;
    return rest && (!*rest || *rest == '/') ? rest : NULL;
}

void fd_raise_limit(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}
