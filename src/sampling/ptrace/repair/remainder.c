#include "sampling/ptrace/repair/remainder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "sampling/ptrace/repair/call_info.h"

enum {
    LARGEST_TRANSFER = 0x7ffff000, /* Linux moves no more bytes than this in one call. */
    NO_CALL = -1,
};

/* Returns the part of BUFFER that comes after DONE bytes, which is empty if there is none. */
static struct iovec buffer_after(struct iovec buffer, size_t done)
{
    if (done >= buffer.iov_len)
        return (struct iovec){0};
    return (struct iovec){(char *)buffer.iov_base + done, buffer.iov_len - done};
}

/*
 * Skips DONE bytes in the tracee's array of COUNT buffers, and returns the rest of the buffer that
 * this leads into. A piece can use only that one buffer, since we never write to the array.
 */
static struct iovec vector_after(const struct tracee *tracee, uint64_t address, size_t count,
                                 size_t done)
{
    struct iovec buffers[IOV_MAX];
    if (count > IOV_MAX || !tracee_read_all(tracee, address, buffers, count * sizeof *buffers))
        return (struct iovec){0};
    for (size_t i = 0; i < count; i++) {
        if (done < buffers[i].iov_len)
            return buffer_after(buffers[i], done);
        done -= buffers[i].iov_len;
    }
    return (struct iovec){0};
}

static struct iovec message_after(const struct tracee *tracee, const struct system_call *call,
                                  size_t done)
{
    struct msghdr message;
    if (!tracee_read_all(tracee, call->args[1], &message, sizeof message))
        return (struct iovec){0};
    /* Descriptors that arrive with the data end a read early, and a piece would lose them. */
    if (call->number == SYS_recvmsg && message.msg_control)
        return (struct iovec){0};
    return vector_after(tracee, (uint64_t)message.msg_iov, message.msg_iovlen, done);
}

/* Returns the memory that the next piece of a read or a write must use. */
static struct iovec next_buffer(const struct tracee *tracee, const struct system_call *call)
{
    size_t done = (size_t)call->result;
    switch (call->number) {
    case SYS_readv:
    case SYS_preadv:
    case SYS_preadv2:
    case SYS_writev:
    case SYS_pwritev2:
        return vector_after(tracee, call->args[1], call->args[2], done);
    case SYS_recvmsg:
    case SYS_sendmsg:
        return message_after(tracee, call, done);
    default:
        return buffer_after((struct iovec){(void *)call->args[1], call->args[2]}, done);
    }
}

/* Returns the MSG_* flags of a read or a write. */
static uint64_t message_flags(const struct system_call *call)
{
    if (call->number == SYS_sendto || call->number == SYS_recvfrom)
        return call->args[3];
    if (call->number == SYS_sendmsg || call->number == SYS_recvmsg)
        return call->args[2];
    return 0;
}

/* Returns the call that continues a write. A write to a file is never cut short by a stop. */
static long writing_call(const struct tracee *tracee, uint64_t fd)
{
    mode_t mode = descriptor_status(tracee, fd).st_mode;
    if (S_ISSOCK(mode))
        return SYS_sendto;
    return S_ISFIFO(mode) || S_ISCHR(mode) ? SYS_write : NO_CALL;
}

/* Whether this is a device that always has as many bytes as a reader asks for. */
static bool is_endless_device(struct stat status)
{
    enum { MEMORY_DEVICES = 1, DEV_ZERO = 5, DEV_FULL = 7, DEV_RANDOM = 8, DEV_URANDOM = 9 };
    if (!S_ISCHR(status.st_mode) || major(status.st_rdev) != MEMORY_DEVICES)
        return false;
    unsigned device = minor(status.st_rdev);
    return device == DEV_ZERO || device == DEV_FULL || device == DEV_RANDOM ||
           device == DEV_URANDOM;
}

/*
 * Returns the call that continues a read. Only two kinds of read promise to fill their buffer: one
 * with MSG_WAITALL from a stream socket, and one from an endless device.
 */
static long reading_call(const struct tracee *tracee, uint64_t fd, uint64_t flags)
{
    bool waits_for_all = (flags & (MSG_WAITALL | MSG_PEEK | MSG_OOB | MSG_ERRQUEUE)) == MSG_WAITALL;
    int type = 0;
    if (waits_for_all && descriptor_socket_option(tracee, fd, SO_TYPE, &type, sizeof type))
        return type == SOCK_STREAM ? SYS_recvfrom : NO_CALL;
    return is_endless_device(descriptor_status(tracee, fd)) ? SYS_read : NO_CALL;
}

/* Whether the tracee has a seccomp filter that this process does not have. */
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

static bool transfer_remainder(const struct tracee *tracee, const struct system_call *call,
                               struct system_call *piece)
{
    struct iovec buffer = next_buffer(tracee, call);
    if (!buffer.iov_len)
        return false;
    uint64_t fd = call->args[0];
    uint64_t flags = message_flags(call);
    long number;
    if (call_is_read(call)) {
        number = reading_call(tracee, fd, flags);
    } else {
        number = writing_call(tracee, fd);
        /* A write to a socket raises no SIGPIPE once it has sent a part, so a piece must not. */
        flags |= MSG_NOSIGNAL;
    }
    if (number == NO_CALL)
        return false;
    /* A filter may kill the program for a call that it would never make itself. */
    if (number != call->number && has_own_filter(tracee)) {
        if (call->number != SYS_write)
            return false;
        number = SYS_write;
    }
    *piece = (struct system_call){
        .number = number,
        .args = {fd, (uint64_t)buffer.iov_base, buffer.iov_len, flags},
    };
    return true;
}

/* Subtracts what is done from the argument that counts bytes. Returns whether any are left. */
static bool reduce_count(struct system_call *piece, size_t argument)
{
    uint64_t wanted = piece->args[argument];
    uint64_t done = (uint64_t)piece->result;
    piece->args[argument] = wanted - done;
    return done < wanted;
}

static bool is_pipe(const struct tracee *tracee, uint64_t fd)
{
    return S_ISFIFO(descriptor_status(tracee, fd).st_mode);
}

bool call_remainder(const struct tracee *tracee, const struct system_call *call,
                    struct system_call *piece)
{
    *piece = *call;
    /* An interrupted call is made again, but close has released its descriptor even if it fails. */
    if (call->result == -EINTR)
        return call->number != SYS_close;
    if (call->result <= 0 || call->result >= LARGEST_TRANSFER)
        return false;
    switch (call->number) {
    case SYS_getrandom:
        piece->args[0] += (uint64_t)call->result;
        return reduce_count(piece, 1);
    case SYS_sendfile:
        /* When it writes to a pipe, it rightly ends as soon as the pipe is full. */
        return reduce_count(piece, 3) && !is_pipe(tracee, call->args[0]);
    case SYS_copy_file_range:
        return reduce_count(piece, 4);
    case SYS_splice:
        /* From a pipe to a socket, it ends when the pipe is empty, so a piece must not wait. */
        piece->args[5] |= SPLICE_F_NONBLOCK;
        return reduce_count(piece, 4) && is_pipe(tracee, call->args[0]) &&
               S_ISSOCK(descriptor_status(tracee, call->args[2]).st_mode);
    case SYS_pwritev2:
        /* It is a plain write only if it has no offset and no flags. */
        if (call->args[3] != UINT64_MAX || call->args[5])
            return false;
        return transfer_remainder(tracee, call, piece);
    default:
        if (!call_is_read(call) && !call_is_write(call))
            return false;
        return transfer_remainder(tracee, call, piece);
    }
}

/*
 * A socket reports its failure only once. If a piece swallowed that report, the program's next read
 * would return 0, and the program would take that for the proper end of the data.
 */
bool call_must_fail(const struct system_call *call, long piece_result)
{
    return call_is_read(call) && piece_result < 0 && piece_result != -EAGAIN;
}
