#include "ghc-perf/run/input.h"

#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"

static struct error *spool(struct input *input, int from, const char *name)
{
    TRY(file_create_scratch(&input->fd));
    input->rewinds = input->spooled = true;
    char buffer[1 << 16];
    for (;;) {
        poll(&(struct pollfd){.fd = from, .events = POLLIN}, 1, -1);
        ssize_t got = read(from, buffer, sizeof buffer);
        if (got <= 0)
            return got ? error_errno("cannot read %s", name) : NULL;
        if (!fd_write_all(input->fd, (struct span){buffer, (size_t)got}))
            return error_errno("cannot keep a copy of %s in %s", name, scratch_folder());
    }
}

static struct error *use_own_stdin(struct input *input, bool may_spool)
{
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0)
        return NULL;
    if (S_ISREG(status.st_mode)) {
        input->rewinds = true;
        input->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
        return NULL;
    }
    if (may_spool)
        return spool(input, STDIN_FILENO, "standard input");
    input->is_pipe = S_ISFIFO(status.st_mode);
    return NULL;
}

struct error *input_init(struct input *input, const char *path)
{
    *input = (struct input){.fd = STDIN_FILENO, .watch = -1};
    if (!path || equal(path, "-"))
        return use_own_stdin(input, path != NULL);
    AUTO_CLOSE int fd = -1;
    struct stat status;
    TRY(file_open(path, O_RDONLY, &fd));
    if (fstat(fd, &status) == 0 && (S_ISREG(status.st_mode) || S_ISCHR(status.st_mode))) {
        input->path = path;
        return NULL;
    }
    return spool(input, fd, path);
}

void input_deinit(struct input *input)
{
    fd_close(&input->watch);
    if (input->spooled)
        fd_close(&input->fd);
}

bool input_needs_each_run(const struct input *input)
{
    return input->path || input->rewinds || (input->is_pipe && input->uses < 2);
}

/* A pipe cannot be spooled unasked, since it may never end; but each run must find the same in it.
 */
static struct error *watch_pipe(struct input *input)
{
    struct pollfd pipe = {.fd = STDIN_FILENO, .events = POLLIN};
    poll(&pipe, 1, 0);
    bool ended = pipe.revents == POLLHUP;
    struct pollfd watch = {.fd = input->watch, .events = POLLIN};
    if ((input->had_data && ended) || poll(&watch, 1, 0) > 0)
        return error_new(
            "a run has read from the pipe on standard input, so the next would read something "
            "else; add --stdin - to give every run all of it");
    if (!input->uses++ && !ended) {
        input->watch = inotify_init1(IN_CLOEXEC);
        inotify_add_watch(input->watch, "/proc/self/fd/0", IN_ACCESS | IN_ONESHOT);
    }
    input->had_data = input->had_data || (pipe.revents & POLLIN);
    return NULL;
}

struct error *input_open(struct input *input, int *fd)
{
    *fd = -1;
    if (input->path)
        return file_open(input->path, O_RDONLY, fd);
    if (input->is_pipe)
        return watch_pipe(input);
    if (input->rewinds && (lseek(input->fd, input->start, SEEK_SET) < 0 ||
                           (*fd = fcntl(input->fd, F_DUPFD_CLOEXEC, 0)) < 0))
        return error_errno("cannot rewind standard input");
    return NULL;
}

char *input_describe(const struct input *input)
{
    struct stat status;
    if (input->path ? stat(input->path, &status) != 0
                    : !input->rewinds || fstat(input->fd, &status) != 0)
        return NULL;
    AUTO_FREE char *redirected =
        input->path || input->spooled ? NULL : realpath("/proc/self/fd/0", NULL);
    const char *name = input->path ? input->path : redirected ? redirected : "a pipe";
    return xasprintf("%s, %jd bytes", path_base(name), (intmax_t)(status.st_size - input->start));
}
