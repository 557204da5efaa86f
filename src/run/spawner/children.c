#include "run/spawner/children.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <time.h>

#include "run/spawner/system.h"

/* A child that has changed its user cannot be killed, so we give up after this long. */
#define LONGEST_KILLING (10 * SECOND)
#define PAUSE_AFTER_KILLING (10 * MILLISECOND)

int await_signal(uint64_t signals, int64_t deadline, siginfo_t *info)
{
    for (;;) {
        int64_t left = deadline ? deadline - clock_ns(CLOCK_MONOTONIC) : 0;
        if (left < 0)
            left = 0;
        struct timespec timeout = {.tv_sec = left / SECOND, .tv_nsec = left % SECOND};
        long signal =
            SYSTEM(rt_sigtimedwait, &signals, info, deadline ? &timeout : 0, sizeof signals);
        if (signal != -EINTR)
            return signal < 0 ? 0 : (int)signal;
    }
}

bool children_remain(bool *reaped)
{
    for (;;) {
        long pid = SYSTEM(wait4, -1, 0, WNOHANG | __WALL, 0);
        if (pid <= 0)
            return pid == 0;
        *reaped = true;
    }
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

/* Kills our children. Their own children then become ours, for the next call to kill. */
static void kill_generation(void)
{
    _Alignas(struct dirent64) char entries[2048] = "";
    long folder = SYSTEM(openat, AT_FDCWD, "/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (;;) {
        long size = SYSTEM(getdents64, folder, entries, sizeof entries);
        if (size <= 0)
            break;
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
    int64_t give_up = clock_ns(CLOCK_MONOTONIC) + LONGEST_KILLING;
    int64_t deadline = DO_NOT_WAIT;
    while (children_outlast(deadline) && deadline < give_up) {
        kill_generation();
        deadline = clock_ns(CLOCK_MONOTONIC) + PAUSE_AFTER_KILLING;
    }
}
