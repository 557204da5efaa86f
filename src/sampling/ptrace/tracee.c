#include "sampling/ptrace/tracee.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/linux/task_stat.h"

static int open_own(pid_t tid, const char *name)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/task/%d/%s", tid, tid, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

char *thread_status_field(pid_t tid, const char *name)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/status", tid);
    return file_read_field(path, name);
}

bool tracee_open(struct tracee *tracee, pid_t tid)
{
    AUTO_FREE char *group = thread_status_field(tid, "Tgid");
    *tracee = (struct tracee){tid, group ? (pid_t)strtol(group, NULL, 10) : 0,
                              open_own(tid, "stat"), open_own(tid, "schedstat")};
    if (!group || tracee->stat < 0)
        tracee_close(tracee);
    return tracee->stat >= 0;
}

void tracee_close(struct tracee *tracee)
{
    fd_close(&tracee->stat);
    fd_close(&tracee->schedstat);
}

bool tracee_is_running(const struct tracee *tracee)
{
    return task_stat_read(tracee->stat).state == 'R';
}

static struct cpu_use coarse_cpu_use(const struct tracee *tracee)
{
    struct task_stat stat = task_stat_read(tracee->stat);
    return (struct cpu_use){stat.user + stat.system};
}

struct cpu_use tracee_cpu_use(const struct tracee *tracee)
{
    char text[80] = "";
    char *at = text;
    if (pread(tracee->schedstat, text, sizeof text - 1, 0) <= 0)
        return coarse_cpu_use(tracee);
    uint64_t ran = strtoull(at, &at, 10);
    uint64_t queued = strtoull(at, &at, 10);
    struct cpu_use use = {(double)ran / 1e9, strtoull(at, NULL, 10), (double)queued / 1e9};
    return use.turns ? use : coarse_cpu_use(tracee);
}

bool tracee_get_registers(const struct tracee *tracee, struct user_regs_struct *registers)
{
    struct iovec room = {registers, sizeof *registers};
    return ptrace(PTRACE_GETREGSET, tracee->tid, NT_PRSTATUS, &room) == 0 &&
           room.iov_len == sizeof *registers;
}

size_t tracee_read(const struct tracee *tracee, uint64_t address, void *bytes, size_t size)
{
    ssize_t length = process_vm_readv(tracee->tid, &(struct iovec){bytes, size}, 1,
                                      &(struct iovec){(void *)address, size}, 1, 0);
    if (length < 0 && (errno == EPERM || errno == ENOSYS)) {
        AUTO_CLOSE int memory = open_own(tracee->tid, "mem"); /* some containers allow only this */
        length = pread(memory, bytes, size, (off_t)address);
    }
    return length > 0 ? (size_t)length : 0;
}

#if defined(__x86_64__)
/* A function's unwinding rules may name saved registers that it has popped already. */
enum { RED_ZONE = 128 };

static uint64_t copy_registers(const struct user_regs_struct *r, struct snapshot *snapshot)
{
    *snapshot =
        (struct snapshot){{r->rax, r->rbx, r->rcx, r->rdx, r->rsi, r->rdi, r->rbp, r->rsp, r->rip,
                           r->r8, r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15}};
    return r->rsp;
}

uint64_t tracee_thread_pointer(const struct user_regs_struct *registers)
{
    return registers->fs_base;
}
#else
enum { RED_ZONE = 0 };

static uint64_t copy_registers(const struct user_regs_struct *registers, struct snapshot *snapshot)
{
    *snapshot = (struct snapshot){0};
    memcpy(snapshot->registers, registers, sizeof snapshot->registers);
    return registers->sp;
}

uint64_t tracee_thread_pointer(const struct user_regs_struct *registers)
{
    return 0;
}
#endif

struct snapshot tracee_snapshot(const struct tracee *tracee,
                                const struct user_regs_struct *registers, char *buffer, size_t size)
{
    struct snapshot snapshot;
    uint64_t top = copy_registers(registers, &snapshot);
    snapshot.below = RED_ZONE;
    snapshot.stack =
        (struct span){buffer, size ? tracee_read(tracee, top - RED_ZONE, buffer, size) : 0};
    return snapshot;
}
