#include "sampling/ptrace/repair/remainder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"

enum { MEMORY_DEVICES = 1, LARGEST_TRANSFER = 0x7ffff000 };

static bool read_whole(const struct tracee *tracee, uint64_t address, void *bytes, size_t size)
{
    return tracee_read(tracee, address, bytes, size) == size;
}

static struct stat file_status(const struct tracee *tracee, uint64_t fd)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/fd/%d", tracee->tid, (int)fd);
    struct stat status = {0};
    stat(path, &status);
    return status;
}

static bool socket_option(const struct tracee *tracee, uint64_t fd, int option, void *value,
                          socklen_t size)
{
    AUTO_CLOSE int process = (int)syscall(SYS_pidfd_open, tracee->pid, 0);
    AUTO_CLOSE int socket = (int)syscall(SYS_pidfd_getfd, process, (int)fd, 0);
    return getsockopt(socket, SOL_SOCKET, option, value, &size) == 0;
}

/* The part of a list of buffers that comes after DONE bytes, up to the end of its buffer. */
static struct iovec vector_rest(const struct tracee *tracee, uint64_t address, size_t count,
                                size_t done)
{
    struct iovec buffers[IOV_MAX];
    if (count > IOV_MAX || !read_whole(tracee, address, buffers, count * sizeof *buffers))
        return (struct iovec){0};
    for (size_t i = 0; i < count; done -= buffers[i++].iov_len)
        if (done < buffers[i].iov_len)
            return (struct iovec){(char *)buffers[i].iov_base + done, buffers[i].iov_len - done};
    return (struct iovec){0};
}

static struct iovec buffer_rest(const struct tracee *tracee, const struct system_call *call)
{
    size_t done = (size_t)call->result;
    struct msghdr message;
    if (call->number == SYS_readv || call->number == SYS_preadv || call->number == SYS_preadv2 ||
        call->number == SYS_writev || call->number == SYS_pwritev2)
        return vector_rest(tracee, call->args[1], call->args[2], done);
    if (call->number != SYS_recvmsg && call->number != SYS_sendmsg)
        return (struct iovec){(void *)(call->args[1] + done),
                              done < call->args[2] ? call->args[2] - done : 0};
    /* Descriptors that come with the data end a read, and would be lost on our piece. */
    if (!read_whole(tracee, call->args[1], &message, sizeof message) ||
        (call->number == SYS_recvmsg && message.msg_control))
        return (struct iovec){0};
    return vector_rest(tracee, (uint64_t)message.msg_iov, message.msg_iovlen, done);
}

/* A socket raises no SIGPIPE once it has taken a part. A file is short for reasons of its own. */
static long writing_call(const struct tracee *tracee, uint64_t fd, uint64_t *flags)
{
    mode_t mode = file_status(tracee, fd).st_mode;
    *flags |= MSG_NOSIGNAL;
    return S_ISSOCK(mode) ? SYS_sendto : S_ISFIFO(mode) || S_ISCHR(mode) ? SYS_write : -1;
}

/* /dev/zero, /dev/full, /dev/random or /dev/urandom. */
static bool is_endless(struct stat status)
{
    unsigned kind = minor(status.st_rdev);
    return S_ISCHR(status.st_mode) && major(status.st_rdev) == MEMORY_DEVICES &&
           (kind == 5 || (kind >= 7 && kind <= 9));
}

/* Any other read returns what there is. */
static long reading_call(const struct tracee *tracee, uint64_t fd, uint64_t flags)
{
    int type = 0;
    if ((flags & (MSG_WAITALL | MSG_PEEK | MSG_OOB | MSG_ERRQUEUE)) == MSG_WAITALL &&
        socket_option(tracee, fd, SO_TYPE, &type, sizeof type))
        return type == SOCK_STREAM ? SYS_recvfrom : -1;
    return is_endless(file_status(tracee, fd)) ? SYS_read : -1;
}

static bool is_read(long number)
{
    return number == SYS_read || number == SYS_readv || number == SYS_pread64 ||
           number == SYS_preadv || number == SYS_preadv2 || number == SYS_recvfrom ||
           number == SYS_recvmsg;
}

static bool is_write(long number)
{
    return number == SYS_write || number == SYS_writev || number == SYS_pwritev2 ||
           number == SYS_sendto || number == SYS_sendmsg;
}

/* One that we lack may kill it for a call that it would never make itself. */
static bool has_own_filter(const struct tracee *tracee)
{
    static const char *const fields[] = {"Seccomp", "Seccomp_filters"};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        AUTO_FREE char *theirs = thread_status_field(tracee->tid, fields[i]);
        AUTO_FREE char *ours = thread_status_field(getpid(), fields[i]);
        if (theirs && ours && !equal(theirs, ours))
            return true;
    }
    return false;
}

static bool transfer_rest(const struct tracee *tracee, const struct system_call *call,
                          struct system_call *piece)
{
    long number = call->number;
    uint64_t fd = call->args[0];
    uint64_t flags = number == SYS_sendto || number == SYS_recvfrom   ? call->args[3]
                     : number == SYS_sendmsg || number == SYS_recvmsg ? call->args[2]
                                                                      : 0;
    struct iovec rest = buffer_rest(tracee, call);
    if (!rest.iov_len)
        return false;
    number = is_read(number) ? reading_call(tracee, fd, flags) : writing_call(tracee, fd, &flags);
    if (number >= 0 && number != call->number && has_own_filter(tracee))
        number = call->number == SYS_write ? SYS_write : -1;
    *piece = (struct system_call){number, {fd, (uint64_t)rest.iov_base, rest.iov_len, flags}};
    return number >= 0;
}

/* Takes what is done off the argument that counts bytes. */
static bool count_down(struct system_call *piece, size_t argument)
{
    uint64_t wanted = piece->args[argument];
    piece->args[argument] -= (uint64_t)piece->result;
    return (uint64_t)piece->result < wanted;
}

bool call_rest(const struct tracee *tracee, const struct system_call *call,
               struct system_call *piece)
{
    *piece = *call;
    if (call->result == -EINTR)
        return call->number != SYS_close;
    if (call->result <= 0 || call->result >= LARGEST_TRANSFER)
        return false;
    switch (call->number) {
    case SYS_getrandom:
        piece->args[0] += (uint64_t)call->result;
        return count_down(piece, 1);
    case SYS_sendfile: /* to a pipe it ends when that is full */
        return count_down(piece, 3) && !S_ISFIFO(file_status(tracee, call->args[0]).st_mode);
    case SYS_copy_file_range:
        return count_down(piece, 4);
    case SYS_splice: /* from a pipe it ends when that is empty */
        piece->args[5] |= SPLICE_F_NONBLOCK;
        return count_down(piece, 4) && S_ISFIFO(file_status(tracee, call->args[0]).st_mode) &&
               S_ISSOCK(file_status(tracee, call->args[2]).st_mode);
    case SYS_pwritev2: /* only with no offset and no flags is it a plain write */
        return call->args[3] == UINT64_MAX && !call->args[5] && transfer_rest(tracee, call, piece);
    default:
        return (is_read(call->number) || is_write(call->number)) &&
               transfer_rest(tracee, call, piece);
    }
}

/* A socket tells of its failure once, and a reader would take the next call's 0 for a proper end.
 */
bool call_must_fail(const struct system_call *call, long piece_result)
{
    return is_read(call->number) && piece_result < 0 && piece_result != -EAGAIN;
}

static double timespec_at(const struct tracee *tracee, uint64_t address)
{
    struct timespec time;
    return address && read_whole(tracee, address, &time, sizeof time)
               ? (double)time.tv_sec + (double)time.tv_nsec / 1e9
               : INFINITY;
}

static double ring_limit(const struct tracee *tracee, const struct system_call *call)
{
    enum { EXTENDED = 1 << 3, ABSOLUTE = 1 << 5, REGISTERED = 1 << 6 }; /* IORING_ENTER_... */
    struct {
        uint64_t mask, sizes, time;
    } argument;
    return (call->args[3] & (EXTENDED | ABSOLUTE | REGISTERED)) == EXTENDED &&
                   read_whole(tracee, call->args[4], &argument, sizeof argument)
               ? timespec_at(tracee, argument.time)
               : INFINITY;
}

static long late_connection(const struct tracee *tracee, uint64_t fd)
{
    int domain = 0;
    socket_option(tracee, fd, SO_DOMAIN, &domain, sizeof domain);
    return domain == AF_UNIX ? -EAGAIN : -EINPROGRESS;
}

static double socket_limit(const struct tracee *tracee, const struct system_call *call)
{
    long number = call->number;
    bool receives =
        is_read(number) || number == SYS_recvmmsg || number == SYS_accept || number == SYS_accept4;
    bool sends = is_write(number) || number == SYS_sendmmsg || number == SYS_sendfile ||
                 number == SYS_connect;
    struct timeval time = {0};
    if (receives || sends)
        socket_option(tracee, call->args[0], sends ? SO_SNDTIMEO : SO_RCVTIMEO, &time, sizeof time);
    return time.tv_sec || time.tv_usec ? (double)time.tv_sec + (double)time.tv_usec / 1e6
                                       : INFINITY;
}

struct time_limit call_time_limit(const struct tracee *tracee, const struct system_call *call)
{
    int milliseconds = (int)call->args[3];
    switch (call->number) {
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
        return (struct time_limit){milliseconds < 0 ? INFINITY : milliseconds / 1e3};
#ifdef SYS_epoll_pwait2
    case SYS_epoll_pwait2:
        return (struct time_limit){timespec_at(tracee, call->args[3])};
#endif
    case SYS_io_getevents:
        return (struct time_limit){timespec_at(tracee, call->args[4])};
    case SYS_rt_sigtimedwait:
        return (struct time_limit){timespec_at(tracee, call->args[2]), -EAGAIN};
    case SYS_semtimedop:
        return (struct time_limit){timespec_at(tracee, call->args[3]), -EAGAIN};
    case SYS_io_uring_enter:
        return (struct time_limit){ring_limit(tracee, call), -ETIME};
    case SYS_connect:
        return (struct time_limit){socket_limit(tracee, call),
                                   late_connection(tracee, call->args[0])};
    default:
        return (struct time_limit){socket_limit(tracee, call), -EAGAIN};
    }
}
