/*
 * fragile ROUNDS: makes system calls that a stop would cut short, while a child keeps sending it
 * signals that it ignores. It names each call that went wrong, and ends by printing "done".
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SIZE = 1 << 20, CHUNK = 1 << 14, LIMIT_MS = 20 };

static char pattern[SIZE], received[SIZE];
static int pattern_file;

static void expect(bool held, const char *what)
{
    if (!held)
        printf("%s went wrong\n", what);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static ssize_t splice_from_pipe(int fd, const char *bytes)
{
    int ends[2];
    if (pipe(ends) != 0 || fcntl(ends[1], F_SETPIPE_SZ, SIZE) < SIZE ||
        write(ends[1], bytes, SIZE) != SIZE)
        return -1;
    return splice(ends[0], NULL, fd, NULL, 2UL * SIZE, 0);
}

/* Moves SIZE bytes with the call that HOW names. */
static ssize_t transfer(const char *how, int fd, char *bytes)
{
    struct iovec parts[] = {
        {bytes, 7}, {bytes + 7, SIZE / 2}, {NULL, 0}, {bytes + 7 + SIZE / 2, SIZE / 2 - 7}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 4};
    if (strcmp(how, "write") == 0)
        return write(fd, bytes, SIZE);
    if (strcmp(how, "writev") == 0)
        return writev(fd, parts, 4);
    if (strcmp(how, "pwritev2") == 0)
        return pwritev2(fd, parts, 4, -1, 0);
    if (strcmp(how, "send") == 0)
        return send(fd, bytes, SIZE, 0);
    if (strcmp(how, "sendmsg") == 0)
        return sendmsg(fd, &message, 0);
    if (strcmp(how, "sendfile") == 0)
        return sendfile(fd, pattern_file, &(off_t){0}, SIZE);
    if (strcmp(how, "splice") == 0)
        return splice_from_pipe(fd, bytes);
    if (strcmp(how, "read") == 0)
        return read(fd, bytes, SIZE);
    if (strcmp(how, "readv") == 0)
        return readv(fd, parts, 4);
    if (strcmp(how, "recv") == 0)
        return recv(fd, bytes, SIZE, MSG_WAITALL);
    return recvmsg(fd, &message, MSG_WAITALL);
}

static bool read_in_chunks(int fd)
{
    size_t done = 0;
    for (ssize_t length = 1; length > 0 && done < SIZE; done += (size_t)length)
        length = read(fd, received + done, done + CHUNK > SIZE ? SIZE - done : CHUNK);
    return done == SIZE && read(fd, &(char){0}, 1) == 0;
}

/* A child sends the pattern by the call WRITING. We receive it by READING, or if NULL in chunks. */
static void pass_pattern(const char *writing, const char *reading, bool by_socket)
{
    int ends[2], status;
    expect((by_socket ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends)) == 0, "opening");
    pid_t writer = fork();
    if (writer == 0)
        _exit(close(ends[0]) || transfer(writing, ends[1], pattern) != SIZE);
    close(ends[1]);
    memset(received, 0, SIZE);
    bool whole = reading ? transfer(reading, ends[0], received) == SIZE : read_in_chunks(ends[0]);
    expect(whole && !memcmp(received, pattern, SIZE), reading ? reading : "the data");
    close(ends[0]);
    expect(waitpid(writer, &status, 0) == writer && status == 0, writing);
}

static void transfers(void)
{
    pass_pattern("write", NULL, false);
    pass_pattern("writev", NULL, false);
    pass_pattern("pwritev2", NULL, false);
    pass_pattern("writev", "recv", true);
    pass_pattern("send", "recvmsg", true);
    pass_pattern("sendmsg", NULL, true);
    pass_pattern("sendfile", NULL, true);
    pass_pattern("splice", NULL, true);
    int zero = open("/dev/zero", O_RDONLY);
    expect(transfer("read", zero, received) == SIZE, "read");
    expect(transfer("readv", zero, received) == SIZE, "readv");
    expect(pread(zero, received, SIZE, 0) == SIZE, "pread");
    expect(getrandom(received, SIZE / 4, 0) == SIZE / 4, "getrandom");
    close(zero);
}

/* These come back short without a tracer too, and must stay short. */
static void short_transfers(void)
{
    int ends[2];
    if (pipe(ends) == 0 && fork() == 0)
        _exit(read(ends[0], received, CHUNK) <= 0);
    close(ends[0]);
    ssize_t length = write(ends[1], pattern, SIZE);
    expect(length > 0 && length < SIZE, "a write whose reader left");
    close(ends[1]);
    wait(NULL);
    socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
    for (int i = 0; i < 200; i++)
        expect(send(ends[1], "ab", 2, 0) == 2 && recv(ends[0], received, 9, MSG_WAITALL) == 2,
               "a datagram");
    close(ends[0]);
    close(ends[1]);
}

/* A time-out that started afresh at each signal would never come. */
static void time_outs(void)
{
    int ends[2], poller = epoll_create1(0);
    sigset_t none;
    sigemptyset(&none);
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, LIMIT_MS * 1000L},
               sizeof(struct timeval));
    double start = now();
    expect(epoll_wait(poller, &(struct epoll_event){0}, 1, LIMIT_MS) == 0, "epoll_wait");
    expect(sigtimedwait(&none, NULL, &(struct timespec){0, LIMIT_MS * 1000000L}) < 0 &&
               errno == EAGAIN,
           "sigtimedwait");
    expect(now() - start >= 2 * LIMIT_MS / 1e3, "the length of a wait");
    expect(read(ends[0], received, 1) < 0 && errno == EAGAIN, "a socket's time-out");
    expect(write(ends[1], "ab", 2) == 2 && recv(ends[0], received, 9, MSG_WAITALL) == 2,
           "a time-out after a part");
    close(poller);
    close(ends[0]);
    close(ends[1]);
}

static volatile sig_atomic_t alarms;

/* An alarm may come before the wait has begun, so each is followed by another, with more delay. */
static void set_alarm(int count)
{
    alarms = count;
    long delay = 5000L << (count < 8 ? count : 8);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {delay / 1000000, delay % 1000000}},
              NULL);
}

/* This handler leaves a signal pending, which stops a traced thread just as the handler returns. */
static void raise_another(int signal)
{
    raise(SIGWINCH);
    set_alarm(alarms + 1);
}

/* A handler must still end a wait. */
static void handled_signal(void)
{
    int poller = epoll_create1(0);
    struct sigaction action = {.sa_handler = raise_another};
    sigfillset(&action.sa_mask);
    sigaction(SIGALRM, &action, NULL);
    for (int i = 0; i < 5; i++) {
        set_alarm(0);
        expect(epoll_wait(poller, &(struct epoll_event){0}, 1, 60000) < 0 && errno == EINTR,
               "a handler's interruption");
        set_alarm(0);
        expect(pause() < 0 && errno == EINTR, "pause");
    }
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

int main(int argc, char **argv)
{
    pid_t self = getpid();
    setvbuf(stdout, NULL, _IONBF, 0);
    for (size_t i = 0; i < SIZE; i++)
        pattern[i] = (char)(i % 251 + i / 4099);
    pattern_file = memfd_create("pattern", 0);
    expect(write(pattern_file, pattern, SIZE) == SIZE && setpgid(0, 0) == 0, "setting up");
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTSTP, SIG_IGN);
    pid_t sender = fork();
    for (unsigned sent = 0; sender == 0; sent++)
        if (usleep(500) || getppid() != self || kill(-self, sent % 2 ? SIGWINCH : SIGTSTP))
            _exit(0);
    for (long round = strtol(argv[1], NULL, 10); round > 0; round--) {
        transfers();
        short_transfers();
        time_outs();
    }
    handled_signal();
    kill(sender, SIGKILL);
    puts("done");
}
