#include "sampling/ptrace/repair/call_info.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"

bool call_is_read(const struct system_call *call)
{
    long number = call->number;
    return number == SYS_read || number == SYS_readv || number == SYS_pread64 ||
           number == SYS_preadv || number == SYS_preadv2 || number == SYS_recvfrom ||
           number == SYS_recvmsg;
}

bool call_is_write(const struct system_call *call)
{
    long number = call->number;
    return number == SYS_write || number == SYS_writev || number == SYS_pwritev2 ||
           number == SYS_sendto || number == SYS_sendmsg;
}

struct stat descriptor_status(const struct tracee *tracee, uint64_t fd)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/fd/%d", tracee->tid, (int)fd);
    struct stat status = {0};
    stat(path, &status);
    return status;
}

bool descriptor_socket_option(const struct tracee *tracee, uint64_t fd, int option, void *value,
                              socklen_t size)
{
    AUTO_CLOSE int process = (int)syscall(SYS_pidfd_open, tracee->pid, 0);
    AUTO_CLOSE int copy = (int)syscall(SYS_pidfd_getfd, process, (int)fd, 0);
    return getsockopt(copy, SOL_SOCKET, option, value, &size) == 0;
}
