#include "ghc-perf/run/input.h"

#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"

enum { COPY_STEP = 1 << 16 };

/* Copies all of FROM to a temporary file, which becomes the input. NAME is for messages. */
static struct error *spool(struct input *input, int from, const char *name)
{
    AUTO_CLOSE int copy = -1;
    TRY(file_create_scratch(&copy));
    char buffer[COPY_STEP];
    for (;;) {
        poll(&(struct pollfd){.fd = from, .events = POLLIN}, 1, -1);
        ssize_t got = read(from, buffer, sizeof buffer);
        if (got < 0)
            return error_errno("cannot read %s", name);
        if (got == 0)
            break;
        if (!fd_write_all(copy, (struct span){buffer, (size_t)got}))
            return error_errno("cannot keep a copy of %s in %s", name, scratch_folder());
    }
    *input = (struct input){.kind = INPUT_SPOOLED, .fd = fd_take(&copy)};
    return NULL;
}

static struct error *use_own_stdin(struct input *input, bool may_spool)
{
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0)
        return NULL;
    if (S_ISREG(status.st_mode)) {
        *input = (struct input){
            .kind = INPUT_OWN_FILE, .fd = STDIN_FILENO, .start = lseek(STDIN_FILENO, 0, SEEK_CUR)};
        return NULL;
    }
    if (may_spool)
        return spool(input, STDIN_FILENO, "standard input");
    if (S_ISFIFO(status.st_mode))
        *input = (struct input){.kind = INPUT_INHERITED_PIPE, .read_watch = -1};
    return NULL;
}

struct error *input_init(struct input *input, const char *folder, const char *path)
{
    *input = (struct input){0};
    if (!path || equal(path, "-"))
        return use_own_stdin(input, path != NULL);
    AUTO_CLOSE int fd = -1;
    struct stat status;
    TRY(file_open_in(folder, path, O_RDONLY, &fd));
    if (fstat(fd, &status) == 0 && (S_ISREG(status.st_mode) || S_ISCHR(status.st_mode))) {
        *input = (struct input){.kind = INPUT_FILE, .folder = folder, .path = path};
        return NULL;
    }
    return spool(input, fd, path);
}

void input_deinit(struct input *input)
{
    if (input->kind == INPUT_INHERITED_PIPE)
        fd_close(&input->read_watch);
    if (input->kind == INPUT_SPOOLED)
        fd_close(&input->fd);
    *input = (struct input){0};
}

bool input_needs_each_run(const struct input *input)
{
    /* A program that has left a pipe alone in its first runs is trusted with bursts. */
    if (input->kind == INPUT_INHERITED_PIPE)
        return input->uses < 2;
    return input->kind != INPUT_INHERITED;
}

/*
 * Fails if a run has read from the pipe on our stdin, as the next run would find something else in
 * it. We cannot copy the pipe without being asked to, because it may never end.
 */
static struct error *check_pipe_is_unread(struct input *input)
{
    struct pollfd pipe = {.fd = STDIN_FILENO, .events = POLLIN};
    poll(&pipe, 1, 0);
    bool ended = pipe.revents == POLLHUP;
    struct pollfd watch = {.fd = input->read_watch, .events = POLLIN};
    if ((input->had_data && ended) || poll(&watch, 1, 0) > 0)
        return error_new(
            "a run has read from the pipe on standard input, so the next would read something "
            "else; add --stdin - to give every run all of it");
    if (input->uses == 0 && !ended) {
        input->read_watch = inotify_init1(IN_CLOEXEC);
        inotify_add_watch(input->read_watch, "/proc/self/fd/0", IN_ACCESS | IN_ONESHOT);
    }
    input->uses++;
    if (pipe.revents & POLLIN)
        input->had_data = true;
    return NULL;
}

struct error *input_open(struct input *input, int *fd)
{
    *fd = -1;
    if (input->kind == INPUT_INHERITED)
        return NULL;
    if (input->kind == INPUT_INHERITED_PIPE)
        return check_pipe_is_unread(input);
    if (input->kind == INPUT_FILE)
        return file_open_in(input->folder, input->path, O_RDONLY, fd);
    if (lseek(input->fd, input->start, SEEK_SET) >= 0)
        *fd = fcntl(input->fd, F_DUPFD_CLOEXEC, 0);
    return *fd < 0 ? error_errno("cannot rewind standard input") : NULL;
}

char *input_describe(const struct input *input)
{
    if (input->kind == INPUT_INHERITED || input->kind == INPUT_INHERITED_PIPE)
        return NULL;
    AUTO_FREE char *path = NULL;
    struct stat status;
    if (input->kind == INPUT_FILE) {
        path = path_in(input->folder, input->path);
        if (stat(path, &status) != 0)
            return NULL;
    } else if (fstat(input->fd, &status) != 0) {
        return NULL;
    }
    if (input->kind == INPUT_OWN_FILE)
        path = realpath("/proc/self/fd/0", NULL);
    return xasprintf("%s, %jd bytes", path ? path_base(path) : "a pipe",
                     (intmax_t)(status.st_size - input->start));
}
