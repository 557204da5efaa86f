#include "run/spawner/children.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <time.h>

#include "run/spawner/system.h"

int await_signal(uint64_t signals, int64_t deadline, siginfo_t *info)
{
    for (;;) {
        int64_t left = deadline ? deadline - clock_ns(CLOCK_MONOTONIC) : 0;
        left = left < 0 ? 0 : left;
        struct timespec patience = {left / SECOND, left % SECOND};
        long signal =
            SYSTEM(rt_sigtimedwait, &signals, info, deadline ? &patience : 0, sizeof signals);
        if (signal != -EINTR)
            return signal < 0 ? 0 : (int)signal;
    }
}

bool children_remain(bool *reaped)
{
    long pid;
    while ((pid = SYSTEM(wait4, -1, 0, WNOHANG | __WALL, 0)) > 0)
        *reaped = true;
    return pid == 0;
}

bool children_outlast(int64_t deadline)
{
    bool reaped;
    while (children_remain(&reaped))
        if (!await_signal(SIGNAL_BIT(SIGCHLD), deadline, 0))
            return true;
    return false;
}

/* Only our own children can be waited for, and their numbers cannot be reused until we do. */
static void kill_if_child(long pid)
{
    siginfo_t info;
    if (pid > 0 && SYSTEM(waitid, P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL, 0) == 0)
        SYSTEM(kill, pid, SIGKILL);
}

static void kill_generation(void)
{
    _Alignas(struct dirent64) char entries[2048] = "";
    long folder = SYSTEM(openat, AT_FDCWD, "/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (long size; (size = SYSTEM(getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            kill_if_child(parse_digits(entry->d_name));
            at += entry->d_reclen;
        }
    }
    SYSTEM(close, folder);
}

void children_kill(void)
{
    /* A child that has changed its user cannot be killed, so do not try for ever. */
    int64_t give_up = clock_ns(CLOCK_MONOTONIC) + 10 * SECOND;
    for (int64_t until = 1; children_outlast(until) && until < give_up;) {
        kill_generation();
        until = clock_ns(CLOCK_MONOTONIC) + 10 * MILLISECOND;
    }
}
