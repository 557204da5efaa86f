#include "sampling/ptrace/repair/time_limit.h"

#include <errno.h>
#include <math.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "sampling/ptrace/repair/call_info.h"

/* A negative number of milliseconds means no time-out. */
static double from_milliseconds(uint64_t argument)
{
    int milliseconds = (int)argument;
    return milliseconds < 0 ? INFINITY : milliseconds / 1e3;
}

/* A null pointer means no time-out. */
static double from_timespec(const struct tracee *tracee, uint64_t address)
{
    struct timespec time;
    if (!address || !tracee_read_all(tracee, address, &time, sizeof time))
        return INFINITY;
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Finds a relative time-out in the extended argument. An absolute one survives a repeated call. */
static double io_uring_seconds(const struct tracee *tracee, const struct system_call *call)
{
    /* These are IORING_ENTER_* and io_uring_getevents_arg, which older kernel headers lack. */
    enum { EXT_ARG = 1 << 3, ABS_TIMER = 1 << 5, EXT_ARG_REG = 1 << 6 };
    struct {
        uint64_t signal_mask, sizes, timespec;
    } extended;
    uint64_t flags = call->args[3];
    if ((flags & (EXT_ARG | ABS_TIMER | EXT_ARG_REG)) != EXT_ARG ||
        !tracee_read_all(tracee, call->args[4], &extended, sizeof extended))
        return INFINITY;
    return from_timespec(tracee, extended.timespec);
}

static double socket_seconds(const struct tracee *tracee, const struct system_call *call)
{
    long number = call->number;
    bool receives = call_is_read(call) || number == SYS_recvmmsg || number == SYS_accept ||
                    number == SYS_accept4;
    bool sends = call_is_write(call) || number == SYS_sendmmsg || number == SYS_sendfile ||
                 number == SYS_connect;
    if (!receives && !sends)
        return INFINITY;
    int option = sends ? SO_SNDTIMEO : SO_RCVTIMEO;
    struct timeval time = {0};
    descriptor_socket_option(tracee, call->args[0], option, &time, sizeof time);
    if (!timerisset(&time))
        return INFINITY;
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static long connect_time_out_result(const struct tracee *tracee, uint64_t fd)
{
    int domain = 0;
    descriptor_socket_option(tracee, fd, SO_DOMAIN, &domain, sizeof domain);
    return domain == AF_UNIX ? -EAGAIN : -EINPROGRESS;
}

struct time_limit call_time_limit(const struct tracee *tracee, const struct system_call *call)
{
    switch (call->number) {
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
        return (struct time_limit){from_milliseconds(call->args[3]), 0};
#ifdef SYS_epoll_pwait2
    case SYS_epoll_pwait2:
        return (struct time_limit){from_timespec(tracee, call->args[3]), 0};
#endif
    case SYS_io_getevents:
        return (struct time_limit){from_timespec(tracee, call->args[4]), 0};
    case SYS_rt_sigtimedwait:
        return (struct time_limit){from_timespec(tracee, call->args[2]), -EAGAIN};
    case SYS_semtimedop:
        return (struct time_limit){from_timespec(tracee, call->args[3]), -EAGAIN};
    case SYS_io_uring_enter:
        return (struct time_limit){io_uring_seconds(tracee, call), -ETIME};
    case SYS_connect:
        return (struct time_limit){socket_seconds(tracee, call),
                                   connect_time_out_result(tracee, call->args[0])};
    default:
        return (struct time_limit){socket_seconds(tracee, call), -EAGAIN};
    }
}
