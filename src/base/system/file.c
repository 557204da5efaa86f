#include "ghc-perf/base/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"

enum { READ_STEP = 1 << 14, TEXT_READ_STEP = 1 << 20, LARGEST_TEXT_GIB = 2 };

#define DEFAULT_SEARCH_PATH "/usr/local/bin:/usr/bin:/bin"

void fd_close(int *fd)
{
    int code = errno;
    if (*fd >= 0)
        close(fd_take(fd));
    errno = code;
}

/* Whether to repeat a failed read or write. It first waits until the descriptor is ready. */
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

/* Reads once, up to MOST bytes, and adds them to OUT. Returns what read returns. */
static ssize_t read_more(int fd, size_t most, struct strbuf *out)
{
    ssize_t got = read(fd, strbuf_reserve(out, most + 1), most);
    strbuf_resize(out, out->length + (got > 0 ? (size_t)got : 0));
    return got;
}

/* Returns 0 for anything but a regular file. */
static size_t regular_size(int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    return (size_t)status.st_size;
}

bool fd_read_all(int fd, struct strbuf *out)
{
    for (size_t step = regular_size(fd) + READ_STEP;; step = READ_STEP) {
        ssize_t got = read_more(fd, step, out);
        if (got == 0)
            return true;
        if (got < 0 && !may_retry(fd, POLLIN))
            return false;
    }
}

struct error *file_open_in(const char *folder, const char *path, int flags, int *fd)
{
    AUTO_FREE char *reachable = path_in(folder, path);
    int opened = open(reachable, flags | O_CLOEXEC | O_NOCTTY, 0666);
    if (opened < 0) {
        bool reading = (flags & O_ACCMODE) == O_RDONLY;
        return error_errno("cannot %s %s", reading ? "read" : "write", path);
    }
    *fd = opened;
    return NULL;
}

struct error *file_open(const char *path, int flags, int *fd)
{
    return file_open_in(NULL, path, flags, fd);
}

struct error *file_read_in(const char *folder, const char *path, struct strbuf *out)
{
    AUTO_CLOSE int fd = -1;
    if (!equal(path, "-"))
        TRY(file_open_in(folder, path, O_RDONLY, &fd));
    if (!fd_read_all(fd < 0 ? STDIN_FILENO : fd, out))
        return error_errno("cannot read %s", path);
    return NULL;
}

struct error *file_read(const char *path, struct strbuf *out)
{
    return file_read_in(NULL, path, out);
}

struct error *file_read_text(const char *path, struct strbuf *out)
{
    const size_t largest = (size_t)LARGEST_TEXT_GIB << 30;
    AUTO_CLOSE int opened = -1;
    if (!equal(path, "-"))
        TRY(file_open(path, O_RDONLY, &opened));
    int fd = opened < 0 ? STDIN_FILENO : opened;
    size_t size = regular_size(fd);
    bool is_stream = size == 0;
    while (size <= largest && out->length <= largest) {
        size_t step = TEXT_READ_STEP;
        /* Once a file has been read whole, asking for one more byte finds its end. */
        if (!is_stream)
            step = out->length < size ? size - out->length : 1;
        ssize_t got = read_more(fd, step, out);
        if (got < 0 && !may_retry(fd, POLLIN))
            return error_errno("cannot read %s", path);
        if (is_stream && out->length >= TEXT_READ_STEP && !out->data[0] && !out->data[1])
            return error_new("%s is not text", path);
        if (got == 0)
            return NULL;
    }
    return error_new("%s is over %d GiB, the most that is read", path, LARGEST_TEXT_GIB);
}

char *file_read_value(const char *path)
{
    AUTO_STRBUF(text);
    return failed(file_read(path, &text)) ? NULL : span_dup(span_trim(strbuf_span(&text)));
}

char *file_read_field(const char *path, const char *key)
{
    /*
     * Only the start is read, as the rest of /proc/cpuinfo is slow to produce on a large machine.
     */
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
    if (!slash)
        return xstrdup(".");
    if (slash == path)
        return xstrdup("/");
    return xstrndup(path, (size_t)(slash - path));
}

char *path_in(const char *folder, const char *path)
{
    if (!path)
        return NULL;
    if (!folder || !*path || *path == '/')
        return xstrdup(path);
    return xasprintf("%s/%s", folder, path);
}

/* When it is false, errno says why. */
static bool is_runnable(const char *folder, const char *path)
{
    AUTO_FREE char *reachable = path_in(folder, path);
    if (path_is_folder(reachable)) {
        errno = EISDIR;
        return false;
    }
    return access(reachable, X_OK) == 0;
}

struct error *path_find_program_in(const char *folder, const char *search, const char *name,
                                   char **path)
{
    if (strchr(name, '/')) {
        if (!is_runnable(folder, name))
            return error_errno("cannot run %s", name);
        *path = xstrdup(name);
        return NULL;
    }
    struct span rest = span_of(search ? search : DEFAULT_SEARCH_PATH);
    struct span entry;
    while (*name && span_split(&rest, ":", &entry)) {
        if (!entry.length)
            entry = span_of(".");
        AUTO_FREE char *candidate = xasprintf("%.*s/%s", SPAN_ARG(entry), name);
        if (is_runnable(folder, candidate)) {
            *path = TAKE(candidate);
            return NULL;
        }
    }
    struct error *error = error_new("cannot run '%s': no such program in PATH", name);
    if (is_runnable(folder, name))
        return error_hint(error, "for the one in this folder, type ./%s", name);
    return error;
}

struct error *path_find_program(const char *name, char **path)
{
    return path_find_program_in(NULL, getenv("PATH"), name, path);
}

char *path_absolute(const char *path)
{
    char *resolved = realpath(path, NULL);
    return resolved ? resolved : xstrdup(path);
}

struct file_stamp file_stamp_of(const char *path)
{
    struct stat status;
    if (!path || stat(path, &status) != 0)
        return (struct file_stamp){0};
    return (struct file_stamp){.inode = status.st_ino,
                               .seconds = status.st_mtim.tv_sec,
                               .nanoseconds = status.st_mtim.tv_nsec};
}

bool file_stamps_equal(struct file_stamp a, struct file_stamp b)
{
    return a.inode == b.inode && a.seconds == b.seconds && a.nanoseconds == b.nanoseconds;
}

/*
 * A build may write the same bytes again, so the fingerprint is a hash of the contents. The file's
 * date takes the place of the hash only where the file is too large to read.
 */
void file_fingerprint(struct strbuf *out, const char *path)
{
    enum { LARGEST_READ = 1 << 26 };
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    intmax_t version = status.st_mtime;
    AUTO_STRBUF(bytes);
    if (status.st_size <= LARGEST_READ && !failed(file_read(path, &bytes)))
        version = span_hash(strbuf_span(&bytes));
    strbuf_printf(out, " %jd %jd", (intmax_t)status.st_size, version);
}

const char *path_within(const char *path, const char *top)
{
    if (!path || !starts_with(path, top))
        return NULL;
    const char *rest = path + strlen(top);
    return !*rest || *rest == '/' ? rest : NULL;
}

void fd_raise_limit(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return;
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}
