#include "ghc-perf/linux/watchpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/linux/arch.h"
#include "ghc-perf/linux/counter_reading.h"
#include "ghc-perf/linux/perf_open.h"

/* A traced thread stops even for a signal that it ignores, as nearly all programs do this one. */
enum { PERF_SIGNAL = SIGURG };

static struct perf_event_attr attributes_of(struct watchpoint point)
{
    return perf_attributes((struct perf_event_attr){
        .type = PERF_TYPE_BREAKPOINT,
        .bp_type = point.is_code ? HW_BREAKPOINT_X : HW_BREAKPOINT_W,
        .bp_addr = point.address,
        .bp_len = sizeof(uint64_t),
        .sample_period = point.period,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    });
}

/* Returns 0 if the event cannot be opened. */
static int open_event(pid_t tid, struct watchpoint point)
{
    struct perf_event_attr attributes = attributes_of(point);
    attributes.disabled = 1;
    AUTO_CLOSE int event = perf_open(attributes, tid, -1, -1);
    struct f_owner_ex owner = {.type = F_OWNER_TID, .pid = tid};
    if (event < 0 || fcntl(event, F_SETOWN_EX, &owner) != 0 ||
        fcntl(event, F_SETSIG, PERF_SIGNAL) != 0 || fcntl(event, F_SETFL, O_ASYNC) != 0)
        return 0;
    /* Descriptor 0 stands for none. */
    return event ? fd_take(&event) : fcntl(event, F_DUPFD_CLOEXEC, 1);
}

/* Returns the event's hits since this was last called. */
static uint64_t take_count(struct watchpoints *own, size_t slot)
{
    struct counter_reading reading;
    uint64_t before = own->counts[slot];
    if (read(own->events[slot], &reading, sizeof reading) == sizeof reading)
        own->counts[slot] = reading.value;
    return own->counts[slot] - before;
}

static void set_event(struct watchpoints *own, pid_t tid, size_t slot, struct watchpoint point)
{
    struct watchpoint before = own->points[slot];
    if (!own->events[slot] && point.address)
        own->events[slot] = open_event(tid, point);
    int event = own->events[slot];
    if (!event) {
        own->could_not_open = own->could_not_open || (point.address && errno != ESRCH);
        return;
    }
    if (!point.address) {
        ioctl(event, PERF_EVENT_IOC_DISABLE, 0);
        return;
    }
    if (point.period != before.period) {
        uint64_t period = point.period;
        ioctl(event, PERF_EVENT_IOC_PERIOD, &period);
    }
    take_count(own, slot);
    if (point.address != before.address) {
        struct perf_event_attr attributes = attributes_of(point);
        ioctl(event, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &attributes);
    }
}

void watchpoints_set(struct watchpoints *own, enum watch_method method, pid_t tid, size_t slot,
                     struct watchpoint point)
{
    bool has_moved = point.address != own->points[slot].address;
    if (!point.address)
        point.period = own->points[slot].period; /* An event keeps its period while it is off. */
    if (method == WATCH_BY_PERF)
        set_event(own, tid, slot, point);
    own->points[slot] = point;
    if (method != WATCH_BY_PTRACE)
        return;
    own->counts[slot] = 0;
    if (has_moved)
        arch_watchpoints.set(tid, own->points, slot);
}

/* A signal that was blocked comes as a system call unblocks it, long after its hit. */
static bool is_late(pid_t tid)
{
    struct tracee tracee = {.tid = tid};
    struct user_regs_struct registers;
    return tracee_get_registers(&tracee, &registers) && arch_call_number(&tracee, &registers) >= 0;
}

static bool take_perf_signal(struct watchpoints *own, pid_t tid, const siginfo_t *info,
                             struct watchpoint_hit *hit)
{
    if (info->si_signo != PERF_SIGNAL || info->si_code != POLL_IN)
        return false;
    for (size_t slot = 0; slot < WATCHPOINTS; slot++)
        if (own->events[slot] == info->si_fd && own->points[slot].address)
            *hit = (struct watchpoint_hit){.slot = slot, .count = take_count(own, slot)};
    if (hit->count && is_late(tid)) {
        own->was_deaf = true;
        hit->count = 0;
    }
    return true;
}

static bool take_trap(struct watchpoints *own, pid_t tid, const siginfo_t *info,
                      struct watchpoint_hit *hit)
{
    if (info->si_signo != SIGTRAP || info->si_code != TRAP_HWBKPT)
        return false;
    size_t slot = arch_watchpoints.last_hit(tid);
    arch_watchpoints.forget_hit(tid);
    if (slot == WATCHPOINTS || !own->points[slot].address)
        return true;
    own->counts[slot]++;
    if (own->counts[slot] < own->points[slot].period)
        return true;
    *hit = (struct watchpoint_hit){.slot = slot, .count = own->counts[slot]};
    own->counts[slot] = 0;
    return true;
}

bool watchpoints_take_signal(struct watchpoints *own, enum watch_method method, pid_t tid,
                             int signal, struct watchpoint_hit *hit)
{
    siginfo_t info;
    *hit = (struct watchpoint_hit){0};
    if (method == WATCH_BY_NOTHING || (signal != PERF_SIGNAL && signal != SIGTRAP) ||
        ptrace(PTRACE_GETSIGINFO, tid, NULL, &info) != 0)
        return false;
    if (method == WATCH_BY_PERF)
        return take_perf_signal(own, tid, &info, hit);
    return take_trap(own, tid, &info, hit);
}

bool watchpoints_owe_signal(enum watch_method method, pid_t tid)
{
    return method == WATCH_BY_PTRACE && arch_watchpoints.last_hit(tid) != WATCHPOINTS;
}

void watchpoints_close(struct watchpoints *own)
{
    for (size_t slot = 0; slot < WATCHPOINTS; slot++) {
        if (!own->events[slot])
            continue;
        if (own->points[slot].address &&
            take_count(own, slot) > 2 * (uint64_t)own->points[slot].period)
            own->was_deaf = true;
        close(own->events[slot]);
        own->events[slot] = 0;
    }
}

/* Some virtual machines accept a watchpoint and never report a hit, so a child must meet one. */
static bool is_hit_by(enum watch_method method)
{
    static volatile uint64_t watched;
    pid_t child = fork();
    if (child == 0) {
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && raise(SIGSTOP) == 0)
            watched = 1;
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || !WIFSTOPPED(status))
        return false;
    struct watchpoints own = {0};
    struct watchpoint_hit hit = {0};
    watchpoints_set(&own, method, child, 0,
                    (struct watchpoint){.address = (uintptr_t)&watched, .period = 1});
    ptrace(PTRACE_CONT, child, NULL, NULL);
    if (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
        watchpoints_take_signal(&own, method, child, WSTOPSIG(status), &hit);
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
    watchpoints_close(&own);
    return hit.count > 0;
}

enum watch_method watch_method_try(void)
{
    if (!arch_watchpoints.set)
        return WATCH_BY_NOTHING;
    if (is_hit_by(WATCH_BY_PERF))
        return WATCH_BY_PERF;
    return is_hit_by(WATCH_BY_PTRACE) ? WATCH_BY_PTRACE : WATCH_BY_NOTHING;
}
