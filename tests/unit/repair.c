/* The repair of system calls, stop by stop. A forked child makes one call, and we trace it. */
#include "sampling/ptrace/repair/repair.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/linux/task_stat.h"
#include "unit.h"

enum {
    SIZE = 1 << 20, /* more than a pipe holds */
    WAIT_SECONDS = 100,
    PAUSE_MICROSECONDS = 200,
};

/* The child and this process share this memory. */
static struct shared {
    volatile bool about_to_call;
    volatile long result; /* what the child's call returned, with an error as a negated errno */
    char bytes[SIZE];
} * shared;

static struct tracee child;
static struct call_repair repair;
static int our_end, child_end;
static int pending_signal; /* the one that the child is stopped with */

static long write_in_two_parts(void)
{
    struct iovec parts[] = {{shared->bytes, SIZE / 2}, {shared->bytes + SIZE / 2, SIZE / 2}};
    return writev(child_end, parts, 2);
}

static long receive_six_bytes(void)
{
    return recv(child_end, shared->bytes, 6, MSG_WAITALL);
}

static long wait_for_input(void)
{
    int poller = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    epoll_ctl(poller, EPOLL_CTL_ADD, child_end, &event);
    return epoll_wait(poller, &event, 1, WAIT_SECONDS * 1000);
}

static void handle(int signal)
{
}

static void wait_until_asleep(void)
{
    while (!shared->about_to_call || task_stat_read(child.stat_fd).state != 'S')
        usleep(PAUSE_MICROSECONDS);
}

/* Starts a child that makes CALL, and traces it once it sleeps there. */
static void start_child(long (*call)(void))
{
    pid_t pid = fork();
    if (pid == 0) {
        close(our_end);
        signal(SIGPIPE, SIG_IGN);
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle}, NULL);
        shared->about_to_call = true;
        long result = call();
        shared->result = result < 0 ? -errno : result;
        _exit(0);
    }
    fd_close(&child_end);
    assert_true(tracee_open(&child, pid));
    wait_until_asleep();
    if (ptrace(PTRACE_SEIZE, pid, NULL, PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL) != 0)
        skip();
}

/* The child fills the pipe, and sleeps. Returns how many bytes it has written by then. */
static long start_writer(void)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    our_end = ends[0];
    child_end = ends[1];
    fcntl(our_end, F_SETFL, O_NONBLOCK);
    long capacity = fcntl(our_end, F_SETPIPE_SZ, SIZE / 16);
    for (size_t i = 0; i < SIZE; i++)
        shared->bytes[i] = (char)(i % 251);
    start_child(write_in_two_parts);
    return capacity;
}

static void send_text(int fd, const char *text)
{
    assert_true(fd_write_all(fd, span_of(text)));
}

static void open_sockets(void)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    our_end = ends[0];
    child_end = ends[1];
}

static void start_waiter(void)
{
    open_sockets();
    start_child(wait_for_input);
}

/* Tells the repair of the stop that waitpid gave as STATUS. */
static void report_stop(int status, double waited)
{
    assert_true(WIFSTOPPED(status));
    pending_signal = 0;
    if (WSTOPSIG(status) == (SIGTRAP | 0x80)) {
        call_repair_at_call(&repair, &child, waited);
        return;
    }
    if (status >> 16 != PTRACE_EVENT_STOP)
        pending_signal = WSTOPSIG(status);
    struct user_regs_struct registers;
    assert_true(tracee_get_registers(&child, &registers));
    call_repair_at_interruption(&repair, &child, &registers, pending_signal, waited);
}

static void await_stop(double waited)
{
    int status;
    assert_int_equal(waitpid(child.tid, &status, 0), child.tid);
    report_stop(status, waited);
}

static void interrupt(double waited)
{
    assert_int_equal(ptrace(PTRACE_INTERRUPT, child.tid, NULL, NULL), 0);
    await_stop(waited);
}

static void resume(void)
{
    bool stops_at_calls = call_repair_needs_call_stops(&repair);
    ptrace(stops_at_calls ? PTRACE_SYSCALL : PTRACE_CONT, child.tid, NULL, (long)pending_signal);
}

/* Lets the stopped child go on until it sleeps in a piece. */
static void enter_piece(void)
{
    resume();
    await_stop(0);
    resume();
    wait_until_asleep();
}

static void drain_pipe(struct strbuf *received)
{
    char chunk[1 << 16];
    for (;;) {
        ssize_t length = read(our_end, chunk, sizeof chunk);
        if (length <= 0)
            return;
        strbuf_add(received, (struct span){chunk, (size_t)length});
    }
}

/* Serves the running child until it ends, and adds what it writes to RECEIVED unless that is NULL.
 */
static long result_of_child(struct strbuf *received)
{
    for (;;) {
        int status;
        bool changed = waitpid(child.tid, &status, WNOHANG) == child.tid;
        if (received)
            drain_pipe(received);
        if (!changed) {
            usleep(PAUSE_MICROSECONDS);
        } else if (WIFSTOPPED(status)) {
            report_stop(status, 0);
            resume();
        } else {
            child.pid = 0;
            assert_int_equal(status, 0);
            return shared->result;
        }
    }
}

static int set_up(void **state)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    repair = (struct call_repair){0};
    alarm(WAIT_SECONDS / 2); /* A wrong repair may leave both processes waiting. */
    return shared == MAP_FAILED;
}

static int tear_down(void **state)
{
    if (child.pid) {
        kill(child.pid, SIGKILL);
        waitpid(child.pid, NULL, 0);
        child.pid = 0;
    }
    tracee_close(&child);
    fd_close(&our_end);
    return munmap(shared, sizeof *shared);
}

static void a_write_that_a_stop_cut_short_is_completed(void **state)
{
    start_writer();
    interrupt(0);
    assert_true(call_repair_is_active(&repair));
    assert_true(call_repair_needs_call_stops(&repair));
    assert_true(call_repair_needs_tracer(&repair));
    resume();
    AUTO_STRBUF(received);
    assert_int_equal(result_of_child(&received), SIZE);
    assert_int_equal(received.length, SIZE);
    assert_memory_equal(received.data, shared->bytes, SIZE);
    assert_false(call_repair_is_active(&repair));
}

static void giving_up_leaves_the_short_result(void **state)
{
    long written = start_writer();
    interrupt(0);
    call_repair_give_up(&repair, &child);
    assert_false(call_repair_needs_tracer(&repair));
    resume();
    assert_int_equal(result_of_child(NULL), written);
}

static void job_control_ends_a_repair(void **state)
{
    long written = start_writer();
    interrupt(0);
    call_repair_at_job_stop(&repair, &child);
    resume();
    assert_int_equal(result_of_child(NULL), written);
}

static void a_write_whose_reader_leaves_returns_what_it_wrote(void **state)
{
    long written = start_writer();
    interrupt(0);
    enter_piece();
    fd_close(&our_end);
    assert_int_equal(result_of_child(NULL), written);
}

static void a_handler_ends_a_repair_with_what_was_done(void **state)
{
    long written = start_writer();
    interrupt(0);
    enter_piece();
    kill(child.pid, SIGUSR1);
    assert_int_equal(result_of_child(NULL), written);
}

static void a_read_that_waits_for_all_gets_all(void **state)
{
    open_sockets();
    send_text(our_end, "ab");
    start_child(receive_six_bytes);
    interrupt(0);
    enter_piece();
    send_text(our_end, "cdefgh");
    assert_int_equal(result_of_child(NULL), 6);
    assert_string_equal(shared->bytes, "abcdef");
}

static void a_reset_during_a_piece_is_not_lost(void **state)
{
    open_sockets();
    send_text(our_end, "ab");
    send_text(child_end, "To close a socket with unread data resets its peer.");
    start_child(receive_six_bytes);
    interrupt(0);
    enter_piece();
    fd_close(&our_end);
    assert_int_equal(result_of_child(NULL), -ECONNRESET);
}

static void a_call_that_the_kernel_restarts_is_left_alone(void **state)
{
    open_sockets();
    start_child(receive_six_bytes);
    interrupt(0);
    assert_false(call_repair_needs_call_stops(&repair));
    resume();
    send_text(our_end, "abcdef");
    assert_int_equal(result_of_child(NULL), 6);
}

static void a_wait_keeps_the_rest_of_its_time(void **state)
{
    enum { WAITED = 30 };
    start_waiter();
    double before = clock_seconds();
    interrupt(WAITED);
    double after = clock_seconds();
    assert_false(call_repair_needs_tracer(&repair));
    assert_true(isinf(call_repair_deadline(&repair)));
    enter_piece();
    double start = call_repair_deadline(&repair) - (WAIT_SECONDS - WAITED);
    assert_true(start >= before);
    assert_true(start <= after);
    send_text(our_end, "a");
    assert_int_equal(result_of_child(NULL), 1);
}

static void a_wait_whose_time_is_up_times_out(void **state)
{
    start_waiter();
    interrupt(WAIT_SECONDS);
    enter_piece();
    interrupt(0);
    resume();
    assert_int_equal(result_of_child(NULL), 0);
}

static void ignored_signals_never_end_a_wait(void **state)
{
    start_waiter();
    kill(child.pid, SIGWINCH);
    await_stop(0);
    for (int i = 0; i < 20; i++) {
        enter_piece();
        kill(child.pid, SIGWINCH);
        await_stop(0); /* The piece ends. */
        resume();
        await_stop(0); /* The signal arrives. */
    }
    resume();
    send_text(our_end, "a");
    assert_int_equal(result_of_child(NULL), 1);
}

static void a_handler_ends_a_wait(void **state)
{
    start_waiter();
    kill(child.pid, SIGUSR1);
    assert_int_equal(result_of_child(NULL), -EINTR);
}

#define TRACING_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

UNIT_GROUP(repair)
{
    const struct CMUnitTest tests[] = {
        TRACING_TEST(a_write_that_a_stop_cut_short_is_completed),
        TRACING_TEST(giving_up_leaves_the_short_result),
        TRACING_TEST(job_control_ends_a_repair),
        TRACING_TEST(a_write_whose_reader_leaves_returns_what_it_wrote),
        TRACING_TEST(a_handler_ends_a_repair_with_what_was_done),
        TRACING_TEST(a_read_that_waits_for_all_gets_all),
        TRACING_TEST(a_reset_during_a_piece_is_not_lost),
        TRACING_TEST(a_call_that_the_kernel_restarts_is_left_alone),
        TRACING_TEST(a_wait_keeps_the_rest_of_its_time),
        TRACING_TEST(a_wait_whose_time_is_up_times_out),
        TRACING_TEST(ignored_signals_never_end_a_wait),
        TRACING_TEST(a_handler_ends_a_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
