#include "ghc-perf/run/spawner.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ghc-perf/base/embed.h"
#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/ghc/binary/wrapper.h"

#ifndef MFD_EXEC
#define MFD_EXEC 0x10U
#endif

EMBED(spawner_image, "ghc-perf-spawn")

struct error *launch_init(struct launch *launch, char *const *words)
{
    *launch = (struct launch){0};
    TRY(path_find_program(words[0], &launch->path));
    strvec_extend(&launch->arguments, words);
    strvec_extend(&launch->environment, environ);
    return NULL;
}

void launch_deinit(struct launch *launch)
{
    free(launch->path);
    strvec_deinit(&launch->arguments);
    strvec_deinit(&launch->environment);
    *launch = (struct launch){0};
}

void launch_set_variable(struct launch *launch, char *entry)
{
    size_t length = strcspn(entry, "=") + 1;
    for (size_t i = 0; i < launch->environment.count; i++) {
        if (strncmp(launch->environment.items[i], entry, length) == 0) {
            free(launch->environment.items[i]);
            launch->environment.items[i] = entry;
            return;
        }
    }
    strvec_adopt(&launch->environment, entry);
}

/* Where policy forbids running a memfd, the image goes in a file that has lost its name. */
static struct error *open_image_file(int *image)
{
    AUTO_CLOSE int fd = -1;
    TRY(file_create_scratch(&fd));
    if (fchmod(fd, 0700) != 0 || !fd_write_all(fd, spawner_image()))
        return error_errno("cannot write in %s", scratch_folder());
    AUTO_FREE char *self = xasprintf("/proc/self/fd/%d", fd);
    return file_open(self, O_RDONLY, image); /* a file that is open for writing cannot be run */
}

static struct error *open_image(int *image)
{
    AUTO_CLOSE int fd = memfd_create("ghc-perf-spawn", MFD_CLOEXEC | MFD_EXEC);
    if (fd < 0 && errno == EINVAL)
        fd = memfd_create("ghc-perf-spawn", MFD_CLOEXEC); /* before Linux 6.3 */
    if (fd < 0 || !fd_write_all(fd, spawner_image()))
        return open_image_file(image);
    *image = fd_take(&fd);
    return NULL;
}

struct helper {
    int image, socket;
    char **argv, **environment;
};

static int become_spawner(void *data)
{
    const struct helper *helper = data;
    fcntl(helper->socket, F_SETFD, 0);
    fexecve(helper->image, helper->argv,
            helper->environment ? helper->environment : (char *[]){NULL});
    int code = errno;
    send(helper->socket, &code, sizeof code, MSG_NOSIGNAL);
    return 127;
}

/* It borrows our memory until it execs, as fork would copy the page tables of all our results. */
static pid_t start_helper(struct helper helper)
{
    static _Alignas(16) char stack[1 << 16];
    return clone(become_spawner, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &helper);
}

static struct error *await_ready(const struct spawner *spawner)
{
    int code = EPIPE;
    if (recv(spawner->socket, &code, sizeof code, 0) == 1)
        return NULL;
    errno = code;
    return error_errno("cannot start the helper that spawns the program");
}

struct error *spawner_start(struct spawner *spawner, const struct launch *launch)
{
    AUTO_CLOSE int image = -1;
    int pair[2];
    TRY(signals_catch());
    TRY(open_image(&image));
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        return error_errno("cannot create a socket");
    AUTO_STRVEC(argv);
    strvec_add(&argv, "ghc-perf-spawn");
    strvec_adopt(&argv, xasprintf("%d", pair[1]));
    AUTO_FREE char *by_shell = wrapper_shell_command(launch->path);
    if (by_shell)
        strvec_extend(&argv, (char *[]){"/bin/sh", "sh", "-c", by_shell, NULL});
    else
        strvec_add(&argv, launch->path);
    strvec_extend(&argv, launch->arguments.items);
    pid_t pid =
        start_helper((struct helper){image, pair[1], argv.items, launch->environment.items});
    fd_close(&pair[1]);
    if (pid < 0) {
        fd_close(&pair[0]);
        return error_errno("cannot start a process");
    }
    *spawner =
        (struct spawner){.pid = pid, .socket = pair[0], .reply = xcalloc(SPAWN_REPLY_SIZE, 1)};
    return await_ready(spawner);
}

void spawner_stop(struct spawner *spawner)
{
    if (!spawner->pid)
        return;
    fd_close(&spawner->socket);
    kill(spawner->pid, SIGTERM); /* in case a run is under way */
    waitpid(spawner->pid, NULL, 0);
    free(spawner->reply);
    *spawner = (struct spawner){0};
}

static struct error *lost_contact(void)
{
    return error_new("the helper process ghc-perf-spawn has gone; something killed it, or it ran "
                     "out of descriptors");
}

static struct error *send_request(struct spawner *spawner, struct spawn_request request,
                                  const int *fds, size_t count)
{
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(SPAWN_MOST_COUNTERS * sizeof(int))];
    } control = {.room = ""};
    struct iovec part = {&request, sizeof request};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
    if (count) {
        control.header.cmsg_len = CMSG_LEN(count * sizeof(int));
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(control.room + CMSG_LEN(0), fds, count * sizeof(int));
        message.msg_control = &control;
        message.msg_controllen = CMSG_SPACE(count * sizeof(int));
    }
    return sendmsg(spawner->socket, &message, MSG_NOSIGNAL) < 0 ? lost_contact() : NULL;
}

struct error *spawner_set_counters(struct spawner *spawner, const int *fds, size_t count)
{
    if (count > SPAWN_MOST_COUNTERS)
        return error_new("more than %d counters at once; ask for fewer events",
                         SPAWN_MOST_COUNTERS);
    spawner->counter_count = count;
    return send_request(spawner, (struct spawn_request){.kind = SPAWN_COUNTERS}, fds, count);
}

struct error *spawner_run(struct spawner *spawner, unsigned runs, double timeout, bool inspect,
                          const int streams[3])
{
    struct signal_state signals = signals_original();
    struct spawn_request request = {
        .kind = SPAWN_RUN,
        .flags = (inspect ? SPAWN_INSPECT : 0) |
                 (signals.ignores_children ? SPAWN_IGNORE_CHILDREN : 0) |
                 (signals.ignores_hangup ? SPAWN_IGNORE_HANGUP : 0),
        .runs = runs,
        .blocked_signals = signals.blocked,
        .timeout_ns = (int64_t)(timeout * 1e9),
    };
    int fds[3];
    size_t count = 0;
    for (unsigned fd = 0; fd < 3; fd++) {
        if (streams[fd] >= 0) {
            request.streams |= 1U << fd;
            fds[count++] = streams[fd];
        }
    }
    return send_request(spawner, request, fds, count);
}

struct error *spawner_sweep(struct spawner *spawner)
{
    return send_request(spawner, (struct spawn_request){.kind = SPAWN_SWEEP}, NULL, 0);
}

struct error *spawner_receive(struct spawner *spawner)
{
    ssize_t size = recv(spawner->socket, spawner->reply, SPAWN_REPLY_SIZE, 0);
    spawner->outcome_size =
        sizeof(struct spawn_outcome) + spawner->counter_count * sizeof(struct counter_reading);
    spawner->outcome_count = size > 0 ? (size_t)size / spawner->outcome_size : 0;
    return spawner->outcome_count ? NULL : lost_contact();
}

struct error *spawner_receive_sweep(struct spawner *spawner, bool *killed)
{
    struct spawn_outcome outcome;
    if (recv(spawner->socket, &outcome, sizeof outcome, 0) != sizeof outcome)
        return lost_contact();
    *killed = outcome.flags & OUTCOME_LEFTOVERS;
    return NULL;
}

const struct spawn_outcome *spawner_outcome(const struct spawner *spawner, size_t index)
{
    return (const void *)(spawner->reply + index * spawner->outcome_size);
}
