/* What is left of an interrupted system call, and its time-out. This process is the tracee. */
#include "sampling/ptrace/repair/remainder.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ghc-perf/base/compiler.h"
#include "sampling/ptrace/repair/time_limit.h"
#include "unit.h"

#define ARG(value) ((uint64_t)(value))
/* CALL(result, number, argument...) is a call that has ended with that result. */
#define CALL(done, call_number, ...)                                                               \
    (&(struct system_call){.number = (call_number), .args = {__VA_ARGS__}, .result = (done)})

static struct tracee self;
static uint64_t pipe_reader, pipe_writer, stream, datagrams, internet, file, zero, random_bytes,
    null;
static char buffer[100];
/* These hold 10 + 0 + 30 + 5 bytes, with gaps between them. */
static struct iovec vector[] = {{buffer, 10}, {NULL, 0}, {buffer + 20, 30}, {buffer + 60, 5}};
static struct msghdr message = {.msg_iov = vector, .msg_iovlen = COUNT_OF(vector)};

static uint64_t opened(int fd)
{
    assert_true(fd >= 0);
    return ARG(fd);
}

static int open_descriptors(void **state)
{
    int ends[2];
    assert_true(tracee_open(&self, getpid()));
    assert_int_equal(pipe(ends), 0);
    pipe_reader = opened(ends[0]);
    pipe_writer = opened(ends[1]);
    stream = opened(socket(AF_UNIX, SOCK_STREAM, 0));
    datagrams = opened(socket(AF_UNIX, SOCK_DGRAM, 0));
    internet = opened(socket(AF_INET, SOCK_STREAM, 0));
    file = opened(memfd_create("file", 0));
    zero = opened(open("/dev/zero", O_RDONLY));
    random_bytes = opened(open("/dev/urandom", O_RDONLY));
    null = opened(open("/dev/null", O_RDWR));
    return 0;
}

static bool has_remainder(const struct system_call *call)
{
    struct system_call piece;
    return call_remainder(&self, call, &piece);
}

static struct system_call piece_of(const struct system_call *call)
{
    struct system_call piece;
    assert_true(call_remainder(&self, call, &piece));
    return piece;
}

/* The piece must be the call NUMBER on the same descriptor, for LENGTH bytes at buffer + OFFSET. */
static void assert_transfer(const struct system_call *call, long number, size_t offset,
                            size_t length)
{
    struct system_call piece = piece_of(call);
    assert_int_equal(piece.number, number);
    assert_int_equal(piece.args[0], call->args[0]);
    assert_int_equal(piece.args[1], ARG(buffer + offset));
    assert_int_equal(piece.args[2], length);
}

static void an_interrupted_call_is_made_again(void **state)
{
    const struct system_call *call = CALL(-EINTR, SYS_epoll_pwait, 1, 2, 3, 4, 5, 6);
    struct system_call piece = piece_of(call);
    assert_int_equal(piece.number, SYS_epoll_pwait);
    assert_memory_equal(piece.args, call->args, sizeof piece.args);
}

static void close_is_never_made_again(void **state)
{
    assert_false(has_remainder(CALL(-EINTR, SYS_close, file)));
}

static void a_call_that_ended_properly_has_no_remainder(void **state)
{
    enum { ERESTARTSYS = 512 };
    assert_false(has_remainder(CALL(100, SYS_write, pipe_writer, ARG(buffer), 100)));
    assert_false(has_remainder(CALL(0, SYS_read, zero, ARG(buffer), 100)));
    assert_false(has_remainder(CALL(-EAGAIN, SYS_write, pipe_writer, ARG(buffer), 100)));
    assert_false(has_remainder(CALL(-ERESTARTSYS, SYS_write, pipe_writer, ARG(buffer), 100)));
    assert_false(has_remainder(CALL(0x7ffff000, SYS_read, zero, ARG(buffer), ARG(1) << 32)));
    assert_false(has_remainder(CALL(40, SYS_lseek, zero, 40, 100)));
}

static void a_short_write_goes_on_where_it_stopped(void **state)
{
    assert_transfer(CALL(40, SYS_write, pipe_writer, ARG(buffer), 100), SYS_write, 40, 60);
    assert_transfer(CALL(99, SYS_write, null, ARG(buffer), 100), SYS_write, 99, 1);
    assert_false(has_remainder(CALL(40, SYS_write, file, ARG(buffer), 100)));
}

static void a_write_to_a_socket_keeps_its_flags_and_raises_no_signal(void **state)
{
    const struct system_call *plain = CALL(40, SYS_write, stream, ARG(buffer), 100, MSG_OOB, 8, 8);
    assert_transfer(plain, SYS_sendto, 40, 60);
    assert_int_equal(piece_of(plain).args[3], MSG_NOSIGNAL);
    assert_int_equal(piece_of(plain).args[4], 0);
    const struct system_call *sent = CALL(40, SYS_sendto, stream, ARG(buffer), 100, MSG_MORE);
    assert_transfer(sent, SYS_sendto, 40, 60);
    assert_int_equal(piece_of(sent).args[3], MSG_MORE | MSG_NOSIGNAL);
}

static void a_vector_goes_on_one_buffer_at_a_time(void **state)
{
    assert_transfer(CALL(4, SYS_writev, pipe_writer, ARG(vector), 4), SYS_write, 4, 6);
    assert_transfer(CALL(10, SYS_writev, pipe_writer, ARG(vector), 4), SYS_write, 20, 30);
    assert_transfer(CALL(39, SYS_writev, pipe_writer, ARG(vector), 4), SYS_write, 49, 1);
    assert_transfer(CALL(42, SYS_readv, zero, ARG(vector), 4), SYS_read, 62, 3);
    assert_false(has_remainder(CALL(45, SYS_writev, pipe_writer, ARG(vector), 4)));
    assert_false(has_remainder(CALL(40, SYS_writev, pipe_writer, ARG(vector), 3)));
}

static void a_vector_that_cannot_be_read_has_no_remainder(void **state)
{
    assert_false(has_remainder(CALL(4, SYS_writev, pipe_writer, 0, 4)));
    assert_false(has_remainder(CALL(4, SYS_writev, pipe_writer, ARG(vector), 100000)));
    assert_false(has_remainder(CALL(4, SYS_sendmsg, stream, 0, 0)));
}

static void pwritev2_goes_on_only_as_a_plain_write(void **state)
{
    assert_transfer(CALL(4, SYS_pwritev2, pipe_writer, ARG(vector), 4, ARG(-1)), SYS_write, 4, 6);
    assert_false(has_remainder(CALL(4, SYS_pwritev2, pipe_writer, ARG(vector), 4, 0)));
    assert_false(has_remainder(CALL(4, SYS_pwritev2, pipe_writer, ARG(vector), 4, ARG(-1), 0, 1)));
}

static void a_message_goes_on_like_its_vector(void **state)
{
    const struct system_call *sent = CALL(15, SYS_sendmsg, stream, ARG(&message), MSG_MORE);
    assert_transfer(sent, SYS_sendto, 25, 25);
    assert_int_equal(piece_of(sent).args[3], MSG_MORE | MSG_NOSIGNAL);
    const struct system_call *received = CALL(15, SYS_recvmsg, stream, ARG(&message), MSG_WAITALL);
    assert_transfer(received, SYS_recvfrom, 25, 25);
    assert_int_equal(piece_of(received).args[3], MSG_WAITALL);
}

static void control_data_is_sent_once_and_never_lost(void **state)
{
    struct msghdr with_control = message;
    with_control.msg_control = buffer;
    assert_transfer(CALL(15, SYS_sendmsg, stream, ARG(&with_control)), SYS_sendto, 25, 25);
    assert_false(has_remainder(CALL(15, SYS_recvmsg, stream, ARG(&with_control), MSG_WAITALL)));
}

static void only_endless_devices_fill_a_plain_read(void **state)
{
    assert_transfer(CALL(40, SYS_read, zero, ARG(buffer), 100), SYS_read, 40, 60);
    assert_transfer(CALL(40, SYS_pread64, random_bytes, ARG(buffer), 100, 7), SYS_read, 40, 60);
    assert_false(has_remainder(CALL(40, SYS_read, pipe_reader, ARG(buffer), 100)));
    assert_false(has_remainder(CALL(40, SYS_read, stream, ARG(buffer), 100, MSG_WAITALL)));
    assert_false(has_remainder(CALL(40, SYS_read, file, ARG(buffer), 100)));
    assert_false(has_remainder(CALL(40, SYS_read, null, ARG(buffer), 100)));
}

static void only_a_stream_waits_for_all(void **state)
{
    assert_transfer(CALL(40, SYS_recvfrom, stream, ARG(buffer), 100, MSG_WAITALL), SYS_recvfrom, 40,
                    60);
    assert_false(has_remainder(CALL(40, SYS_recvfrom, stream, ARG(buffer), 100, 0)));
    assert_false(has_remainder(CALL(40, SYS_recvfrom, datagrams, ARG(buffer), 100, MSG_WAITALL)));
    assert_false(
        has_remainder(CALL(40, SYS_recvfrom, stream, ARG(buffer), 100, MSG_WAITALL | MSG_PEEK)));
}

static void getrandom_fills_the_rest_of_its_buffer(void **state)
{
    struct system_call piece = piece_of(CALL(40, SYS_getrandom, ARG(buffer), 100));
    assert_int_equal(piece.args[0], ARG(buffer + 40));
    assert_int_equal(piece.args[1], 60);
    assert_false(has_remainder(CALL(100, SYS_getrandom, ARG(buffer), 100)));
}

static void a_copy_between_descriptors_counts_down(void **state)
{
    assert_int_equal(piece_of(CALL(40, SYS_sendfile, stream, file, 0, 100)).args[3], 60);
    assert_false(has_remainder(CALL(100, SYS_sendfile, stream, file, 0, 100)));
    assert_false(has_remainder(CALL(40, SYS_sendfile, pipe_writer, file, 0, 100)));
    assert_int_equal(piece_of(CALL(40, SYS_copy_file_range, file, 0, file, 0, 100)).args[4], 60);
}

static void a_splice_does_not_wait_for_its_pipe_to_fill_again(void **state)
{
    struct system_call piece =
        piece_of(CALL(40, SYS_splice, pipe_reader, 0, stream, 0, 100, SPLICE_F_MORE));
    assert_int_equal(piece.args[4], 60);
    assert_int_equal(piece.args[5], SPLICE_F_MORE | SPLICE_F_NONBLOCK);
    assert_false(has_remainder(CALL(40, SYS_splice, stream, 0, pipe_writer, 0, 100)));
    assert_false(has_remainder(CALL(40, SYS_splice, pipe_reader, 0, file, 0, 100)));
}

/* Starts a child that has this process's memory and descriptors, and a filter that allows all. */
static pid_t start_filtered_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){1, &allow});
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        raise(SIGSTOP);
        _exit(0);
    }
    assert_int_equal(waitpid(child, NULL, WUNTRACED), child);
    return child;
}

static void a_filtered_program_makes_only_its_own_calls(void **state)
{
    pid_t child = start_filtered_child();
    struct tracee filtered;
    struct system_call piece;
    assert_true(tracee_open(&filtered, child));
    assert_true(call_remainder(&filtered, CALL(4, SYS_write, stream, ARG(buffer), 9), &piece));
    assert_int_equal(piece.number, SYS_write);
    assert_false(call_remainder(&filtered, CALL(4, SYS_writev, stream, ARG(vector), 4), &piece));
    tracee_close(&filtered);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

static void only_the_failure_of_a_read_outweighs_its_progress(void **state)
{
    assert_true(call_must_fail(CALL(40, SYS_recvfrom, stream), -ECONNRESET));
    assert_false(call_must_fail(CALL(40, SYS_recvfrom, stream), -EAGAIN));
    assert_false(call_must_fail(CALL(40, SYS_recvfrom, stream), 0));
    assert_false(call_must_fail(CALL(40, SYS_recvfrom, stream), 10));
    assert_false(call_must_fail(CALL(40, SYS_write, stream), -EPIPE));
}

/* The times in these tests are exact in binary. */
static void assert_limit(const struct system_call *call, double seconds, long result)
{
    struct time_limit limit = call_time_limit(&self, call);
    assert_true(limit.seconds == seconds);
    assert_int_equal(limit.result, result);
}

static void assert_no_limit(const struct system_call *call)
{
    assert_true(isinf(call_time_limit(&self, call).seconds));
}

static void time_outs_are_read_from_the_arguments(void **state)
{
    struct timespec time = {.tv_sec = 2, .tv_nsec = 500000000};
    assert_limit(CALL(-EINTR, SYS_epoll_pwait, 0, 0, 0, 1500), 1.5, 0);
    assert_limit(CALL(-EINTR, SYS_io_getevents, 0, 0, 0, 0, ARG(&time)), 2.5, 0);
    assert_limit(CALL(-EINTR, SYS_rt_sigtimedwait, 0, 0, ARG(&time)), 2.5, -EAGAIN);
    assert_limit(CALL(-EINTR, SYS_semtimedop, 0, 0, 0, ARG(&time)), 2.5, -EAGAIN);
    assert_no_limit(CALL(-EINTR, SYS_epoll_pwait, 0, 0, 0, UINT32_MAX));
    assert_no_limit(CALL(-EINTR, SYS_rt_sigtimedwait, 0, 0, 0));
}

static void io_uring_has_a_limit_only_with_a_relative_time(void **state)
{
    enum { EXT_ARG = 8, ABS_TIMER = 32 };
    struct timespec time = {.tv_sec = 3};
    uint64_t extended[] = {0, 0, ARG(&time)};
    assert_limit(CALL(-EINTR, SYS_io_uring_enter, 0, 0, 0, EXT_ARG, ARG(extended)), 3, -ETIME);
    assert_no_limit(CALL(-EINTR, SYS_io_uring_enter, 0, 0, 0, 0, ARG(extended)));
    assert_no_limit(CALL(-EINTR, SYS_io_uring_enter, 0, 0, 0, EXT_ARG | ABS_TIMER, ARG(extended)));
}

static void set_time_out(uint64_t fd, int option, time_t seconds)
{
    struct timeval time = {.tv_sec = seconds};
    assert_int_equal(setsockopt((int)fd, SOL_SOCKET, option, &time, sizeof time), 0);
}

static void a_socket_has_a_time_out_for_each_direction(void **state)
{
    set_time_out(stream, SO_RCVTIMEO, 2);
    set_time_out(stream, SO_SNDTIMEO, 5);
    set_time_out(internet, SO_SNDTIMEO, 7);
    assert_limit(CALL(-EINTR, SYS_read, stream), 2, -EAGAIN);
    assert_limit(CALL(-EINTR, SYS_accept4, stream), 2, -EAGAIN);
    assert_limit(CALL(-EINTR, SYS_sendmsg, stream), 5, -EAGAIN);
    assert_limit(CALL(-EINTR, SYS_connect, stream), 5, -EAGAIN);
    assert_limit(CALL(-EINTR, SYS_connect, internet), 7, -EINPROGRESS);
    assert_no_limit(CALL(-EINTR, SYS_read, internet));
    assert_no_limit(CALL(-EINTR, SYS_read, pipe_reader));
    assert_no_limit(CALL(-EINTR, SYS_flock, stream));
}

UNIT_GROUP(remainder)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interrupted_call_is_made_again),
        cmocka_unit_test(close_is_never_made_again),
        cmocka_unit_test(a_call_that_ended_properly_has_no_remainder),
        cmocka_unit_test(a_short_write_goes_on_where_it_stopped),
        cmocka_unit_test(a_write_to_a_socket_keeps_its_flags_and_raises_no_signal),
        cmocka_unit_test(a_vector_goes_on_one_buffer_at_a_time),
        cmocka_unit_test(a_vector_that_cannot_be_read_has_no_remainder),
        cmocka_unit_test(pwritev2_goes_on_only_as_a_plain_write),
        cmocka_unit_test(a_message_goes_on_like_its_vector),
        cmocka_unit_test(control_data_is_sent_once_and_never_lost),
        cmocka_unit_test(only_endless_devices_fill_a_plain_read),
        cmocka_unit_test(only_a_stream_waits_for_all),
        cmocka_unit_test(getrandom_fills_the_rest_of_its_buffer),
        cmocka_unit_test(a_copy_between_descriptors_counts_down),
        cmocka_unit_test(a_splice_does_not_wait_for_its_pipe_to_fill_again),
        cmocka_unit_test(a_filtered_program_makes_only_its_own_calls),
        cmocka_unit_test(only_the_failure_of_a_read_outweighs_its_progress),
        cmocka_unit_test(time_outs_are_read_from_the_arguments),
        cmocka_unit_test(io_uring_has_a_limit_only_with_a_relative_time),
        cmocka_unit_test(a_socket_has_a_time_out_for_each_direction),
    };
    return cmocka_run_group_tests(tests, open_descriptors, NULL);
}
