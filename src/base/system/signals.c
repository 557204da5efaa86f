#include "ghc-perf/base/system/signals.h"

#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"

enum { HIGHEST_SIGNAL = 64 };

static struct signal_state original;
static int descriptor = -1;
static int received;

static bool is_ignored(int signal)
{
    struct sigaction action;
    return sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static void do_nothing(int signal)
{
}

/* A handler, unlike SIG_IGN or a mask, does not reach our children. */
void signals_survive_failed_writes(void)
{
    if (!is_ignored(SIGPIPE))
        signal(SIGPIPE, do_nothing);
    if (!is_ignored(SIGXFSZ))
        signal(SIGXFSZ, do_nothing);
}

void signals_keep_children(void)
{
    original.ignores_children = original.ignores_children || is_ignored(SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
}

struct error *signals_catch(void)
{
    if (descriptor >= 0)
        return NULL;
    signals_keep_children();
    original.ignores_hangup = is_ignored(SIGHUP);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    if (!original.ignores_hangup)
        sigaddset(&set, SIGHUP);
    descriptor = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    if (descriptor < 0)
        return error_errno("cannot watch for signals");
    sigset_t before;
    sigprocmask(SIG_BLOCK, &set, &before);
    for (int number = 1; number <= HIGHEST_SIGNAL; number++)
        if (sigismember(&before, number) == 1)
            original.blocked |= UINT64_C(1) << (number - 1);
    return NULL;
}

struct signal_state signals_original(void)
{
    return original;
}

int signals_fd(void)
{
    return descriptor;
}

void signals_note(int signal)
{
    if (!received)
        received = signal;
}

int signals_received(void)
{
    struct signalfd_siginfo info;
    while (descriptor >= 0 && read(descriptor, &info, sizeof info) == sizeof info)
        signals_note((int)info.ssi_signo);
    return received;
}

bool signals_write(int fd, struct span bytes)
{
    enum { LAST_WAIT_MS = 200 };
    static int stalled = -1; /* The descriptor that we have given up on. */
    while (bytes.length && fd != stalled) {
        struct pollfd fds[] = {{.fd = fd, .events = POLLOUT}, {.fd = descriptor, .events = POLLIN}};
        if (poll(fds, COUNT_OF(fds), received ? LAST_WAIT_MS : -1) == 0)
            stalled = fd;
        if (fds[1].revents)
            signals_received();
        /* A pipe that is ready takes PIPE_BUF bytes without blocking. */
        struct span piece = span_head(bytes, fds[0].revents ? PIPE_BUF : 0);
        if (!fd_write_all(fd, piece))
            return false;
        bytes = span_skip(bytes, piece.length);
    }
    return !bytes.length;
}

char *signal_name(int signal)
{
    const char *name = sigabbrev_np(signal);
    return name ? xasprintf("SIG%s", name) : xasprintf("signal %d", signal);
}
