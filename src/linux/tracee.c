#include "ghc-perf/linux/tracee.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/linux/task_stat.h"

static int open_thread_file(pid_t tid, const char *name, int flags)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/task/%d/%s", tid, tid, name);
    return open(path, flags | O_CLOEXEC);
}

char *thread_status_field(pid_t tid, const char *name)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/status", tid);
    return file_read_field(path, name);
}

bool tracee_open(struct tracee *tracee, pid_t tid)
{
    AUTO_FREE char *process = thread_status_field(tid, "Tgid");
    *tracee = (struct tracee){
        .tid = tid,
        .stat_fd = open_thread_file(tid, "stat", O_RDONLY),
        .schedstat_fd = open_thread_file(tid, "schedstat", O_RDONLY),
    };
    if (!process || tracee->stat_fd < 0) {
        tracee_close(tracee);
        return false;
    }
    tracee->pid = (pid_t)strtol(process, NULL, 10);
    return true;
}

void tracee_close(struct tracee *tracee)
{
    fd_close(&tracee->stat_fd);
    fd_close(&tracee->schedstat_fd);
}

bool tracee_is_running(const struct tracee *tracee)
{
    return task_stat_read(tracee->stat_fd).state == 'R';
}

/* The stat file counts only in clock ticks, so it is used only where schedstat says nothing. */
static struct cpu_use coarse_cpu_use(const struct tracee *tracee)
{
    struct task_stat stat = task_stat_read(tracee->stat_fd);
    return (struct cpu_use){.seconds = stat.user + stat.system};
}

struct cpu_use tracee_cpu_use(const struct tracee *tracee)
{
    char text[80] = "";
    if (pread(tracee->schedstat_fd, text, sizeof text - 1, 0) <= 0)
        return coarse_cpu_use(tracee);
    char *at = text;
    uint64_t ran_ns = strtoull(at, &at, 10);
    uint64_t queued_ns = strtoull(at, &at, 10);
    uint64_t timeslices = strtoull(at, NULL, 10);
    if (!timeslices)
        return coarse_cpu_use(tracee);
    return (struct cpu_use){
        .seconds = (double)ran_ns / 1e9,
        .timeslices = timeslices,
        .queued_seconds = (double)queued_ns / 1e9,
    };
}

bool tracee_get_registers(const struct tracee *tracee, struct user_regs_struct *registers)
{
    struct iovec buffer = {registers, sizeof *registers};
    return ptrace(PTRACE_GETREGSET, tracee->tid, NT_PRSTATUS, &buffer) == 0 &&
           buffer.iov_len == sizeof *registers;
}

void tracee_set_registers(const struct tracee *tracee, const struct user_regs_struct *registers)
{
    struct iovec buffer = {(void *)registers, sizeof *registers};
    ptrace(PTRACE_SETREGSET, tracee->tid, NT_PRSTATUS, &buffer);
}

size_t tracee_read(const struct tracee *tracee, uint64_t address, void *bytes, size_t size)
{
    struct iovec local = {bytes, size};
    struct iovec remote = {(void *)address, size};
    ssize_t length = process_vm_readv(tracee->tid, &local, 1, &remote, 1, 0);
    if (length < 0 && (errno == EPERM || errno == ENOSYS)) {
        /* Some containers forbid that call, but allow the memory to be read through /proc. */
        AUTO_CLOSE int memory = open_thread_file(tracee->tid, "mem", O_RDONLY);
        length = pread(memory, bytes, size, (off_t)address);
    }
    return length > 0 ? (size_t)length : 0;
}

bool tracee_read_all(const struct tracee *tracee, uint64_t address, void *bytes, size_t size)
{
    return tracee_read(tracee, address, bytes, size) == size;
}

bool tracee_write_all(const struct tracee *tracee, uint64_t address, const void *bytes, size_t size)
{
    AUTO_CLOSE int memory = open_thread_file(tracee->tid, "mem", O_WRONLY);
    return pwrite(memory, bytes, size, (off_t)address) == (ssize_t)size;
}

long tracee_entering_call(const struct tracee *tracee)
{
    struct __ptrace_syscall_info info = {0};
    ptrace(PTRACE_GET_SYSCALL_INFO, tracee->tid, sizeof info, &info);
    return info.op == PTRACE_SYSCALL_INFO_ENTRY ? (long)info.entry.nr : -1;
}
