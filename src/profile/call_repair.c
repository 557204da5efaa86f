#include "ghc-perf/profile/call_repair.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#if defined(__x86_64__)
enum { ERESTARTNOHAND = 514, SYSCALL_LENGTH = 2, MEMORY_DEVICES = 1 };

bool call_was_cut(const struct tracee *tracee, const struct user_regs_struct *registers)
{
    return tracee_system_call(tracee, registers) >= 0 &&
           ((long)registers->rax == -EINTR || (long)registers->rax > 0);
}

void call_restart(const struct tracee *tracee, struct user_regs_struct registers, double waited)
{
    long call = tracee_system_call(tracee, &registers);
    if (call < 0 || call == SYS_close || (long)registers.rax != -EINTR)
        return;
    if ((call == SYS_epoll_wait || call == SYS_epoll_pwait) && (int)registers.r10 > 0)
        registers.r10 = (uint64_t)fmax((int)registers.r10 - floor(waited * 1000), 0);
    registers.rax = (uint64_t)-ERESTARTNOHAND;
    tracee_set_registers(tracee, &registers);
}

/* Whether only an interruption makes this transfer short. A file's may be, for other reasons. */
static bool would_go_on(const struct tracee *tracee, long call,
                        const struct user_regs_struct *registers)
{
    if (call != SYS_read && call != SYS_write)
        return call == SYS_sendto || call == SYS_getrandom;
    AUTO_FREE char *path = xasprintf("/proc/%d/fd/%d", tracee->tid, (int)registers->rdi);
    struct stat status = {0};
    stat(path, &status);
    return call == SYS_read
               ? S_ISCHR(status.st_mode) && major(status.st_rdev) == MEMORY_DEVICES
               : S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || S_ISCHR(status.st_mode);
}

void call_continue(struct call_repair *repair, const struct tracee *tracee,
                   struct user_regs_struct registers)
{
    long call = tracee_system_call(tracee, &registers);
    struct user_regs_struct rest = registers;
    unsigned long long *bytes = call == SYS_getrandom ? &rest.rdi : &rest.rsi;
    unsigned long long *count = call == SYS_getrandom ? &rest.rsi : &rest.rdx;
    if ((long)registers.rax <= 0 || registers.rax >= *count ||
        !would_go_on(tracee, call, &registers))
        return;
    *bytes += registers.rax;
    *count -= registers.rax;
    rest.rax = (uint64_t)call;
    rest.rip -= SYSCALL_LENGTH;
    *repair = (struct call_repair){REPAIR_ENTERING, registers};
    tracee_set_registers(tracee, &rest);
}

void call_repair_step(struct call_repair *repair, const struct tracee *tracee, bool at_call)
{
    struct user_regs_struct now;
    if (at_call && repair->stage == REPAIR_ENTERING) {
        repair->stage = REPAIR_LEAVING;
        return;
    }
    if (at_call && tracee_get_registers(tracee, &now) && (long)now.rax > 0)
        repair->saved.rax += now.rax;
    tracee_set_registers(tracee, &repair->saved);
    repair->stage = REPAIR_NONE;
}
#else
bool call_was_cut(const struct tracee *tracee, const struct user_regs_struct *registers)
{
    return false;
}

void call_restart(const struct tracee *tracee, struct user_regs_struct registers, double waited)
{
}

void call_continue(struct call_repair *repair, const struct tracee *tracee,
                   struct user_regs_struct registers)
{
}

void call_repair_step(struct call_repair *repair, const struct tracee *tracee, bool at_call)
{
}
#endif
