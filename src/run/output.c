#include "ghc-perf/run/output.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"

enum {
    READ_SIZE = 1 << 16,
    /* These reads empty any pipe, but come to an end even if a descendant goes on writing. */
    MOST_DRAINING_READS = 512,
};

static struct error *open_pipe(int *ours, int *theirs)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno("cannot create a pipe");
    *ours = ends[0];
    *theirs = ends[1];
    fcntl(*ours, F_SETFL, O_NONBLOCK);
    return NULL;
}

/*
 * If MODEL is a terminal, this opens a pseudo-terminal with the same modes and size. The new one
 * does no output processing, since MODEL will do that when we pass the bytes on.
 */
static bool open_terminal(int model, int *ours, int *theirs)
{
    struct termios modes;
    struct winsize size;
    char name[64];
    if (tcgetattr(model, &modes) != 0)
        return false;
    AUTO_CLOSE int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
    if (master < 0 || grantpt(master) != 0 || unlockpt(master) != 0 ||
        ptsname_r(master, name, sizeof name) != 0)
        return false;
    AUTO_CLOSE int slave = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC);
    modes.c_oflag &= ~(tcflag_t)OPOST;
    if (slave < 0 || tcsetattr(slave, TCSANOW, &modes) != 0)
        return false;
    if (ioctl(model, TIOCGWINSZ, &size) == 0)
        ioctl(slave, TIOCSWINSZ, &size);
    *ours = fd_take(&master);
    *theirs = fd_take(&slave);
    return true;
}

static bool target_is(const struct output_setup *setup, const char *keyword)
{
    if (setup->target)
        return equal(setup->target, keyword);
    return equal(setup->expected_stdout.text ? "pipe" : "inherit", keyword);
}

static struct error *duplicate(int original, int *fd)
{
    *fd = fcntl(original, F_DUPFD_CLOEXEC, 0);
    return *fd < 0 ? error_errno("cannot pass the program's output on") : NULL;
}

/*
 * The names /dev/stdout and /dev/stderr stand for the launch's descriptors, which may not be ours.
 */
static struct error *open_target_file(const struct output_setup *setup, int *fd)
{
    const struct launch *launch = setup->launch;
    if (target_is(setup, "/dev/stdout") && launch->stdout_fd != STDOUT_FILENO)
        return duplicate(launch->stdout_fd, fd);
    if (target_is(setup, "/dev/stderr") && launch->stderr_fd != STDERR_FILENO)
        return duplicate(launch->stderr_fd, fd);
    return file_open_in(launch->env.folder, setup->target, O_WRONLY | O_CREAT | O_TRUNC, fd);
}

/*
 * Opens the place where stdout ends up. *FD stays -1 if we discard the output, or if the program
 * simply keeps the stdout of its launch.
 */
static struct error *open_destination(const struct output_setup *setup, bool through_us, int *fd)
{
    if (target_is(setup, "pipe"))
        return NULL;
    if (target_is(setup, "null"))
        return file_open("/dev/null", O_WRONLY, fd);
    if (!target_is(setup, "inherit"))
        return open_target_file(setup, fd);
    if (setup->stdout_is_taken)
        return duplicate(setup->launch->stderr_fd, fd);
    return through_us ? duplicate(setup->launch->stdout_fd, fd) : NULL;
}

static bool reads_stdout(const struct output_setup *setup)
{
    return setup->expected_stdout.text || setup->timings || target_is(setup, "pipe");
}

static bool reads_stderr(const struct output_setup *setup)
{
    return setup->expected_stderr.text || setup->timings || setup->filter;
}

static struct error *open_streams(struct output *output)
{
    const struct output_setup *setup = &output->setup;
    bool through_us = reads_stdout(setup);
    TRY(open_destination(setup, through_us, through_us ? &output->copy : &output->child_stdout));
    if (through_us)
        TRY(open_pipe(&output->stdout_pipe, &output->child_stdout));
    if (!reads_stderr(setup))
        return NULL;
    /* Output that is checked must not depend on whether ours goes to a terminal. */
    if (!setup->expected_stderr.text &&
        open_terminal(setup->launch->stderr_fd, &output->stderr_pipe, &output->child_stderr))
        return NULL;
    return open_pipe(&output->stderr_pipe, &output->child_stderr);
}

struct error *output_open(struct output *output, const struct output_setup *setup)
{
    *output = (struct output){.setup = *setup,
                              .child_stdout = -1,
                              .child_stderr = -1,
                              .stdout_pipe = -1,
                              .stderr_pipe = -1,
                              .copy = -1};
    struct error *error = open_streams(output);
    if (error)
        output_close(output);
    return error;
}

bool output_needs_each_run(const struct output_setup *setup)
{
    return reads_stdout(setup) || reads_stderr(setup) ||
           !(target_is(setup, "inherit") || target_is(setup, "null"));
}

void output_close_child_ends(struct output *output)
{
    fd_close(&output->child_stdout);
    fd_close(&output->child_stderr);
}

/* If nobody reads our output any more, the measurement is still worth finishing. */
static void pass_on(struct output *output, int fd, struct span bytes)
{
    if (fd < 0 || !bytes.length)
        return;
    if (output->setup.before_write)
        output->setup.before_write();
    if (signals_write(fd, bytes))
        return;
    int code = errno;
    bool is_users_file = fd == output->copy && !target_is(&output->setup, "inherit");
    if (is_users_file && code != EPIPE && !signals_received())
        output->write_errno = code;
}

static void deliver_stdout(struct output *output, struct span bytes)
{
    expectation_feed(&output->setup.expected_stdout, bytes);
    pass_on(output, output->copy, bytes);
}

static void deliver_stderr(struct output *output, struct span bytes)
{
    struct expectation *expectation = &output->setup.expected_stderr;
    expectation_feed(expectation, bytes);
    if (!expectation->text || expectation->differs)
        pass_on(output, output->setup.launch->stderr_fd, bytes);
}

static void pass_filtered(struct output *output)
{
    deliver_stderr(output, strbuf_span(&output->setup.filter->out));
    strbuf_resize(&output->setup.filter->out, 0);
}

static void flush_filter(struct output *output)
{
    report_filter_flush(output->setup.filter);
    pass_filtered(output);
}

static void filter_reports(struct output *output, struct span bytes)
{
    if (!output->setup.filter) {
        deliver_stderr(output, bytes);
        return;
    }
    report_filter_feed(output->setup.filter, bytes, clock_seconds());
    pass_filtered(output);
}

/* Passes on the last line of each stream, if that has no end. */
static void flush_timings(struct output *output)
{
    struct timings_filter *timings = output->setup.timings;
    deliver_stdout(output, strbuf_span(&timings->held_stdout));
    filter_reports(output, strbuf_span(&timings->held_stderr));
    strbuf_resize(&timings->held_stdout, 0);
    strbuf_resize(&timings->held_stderr, 0);
}

void output_flush(struct output *output)
{
    if (output->setup.timings)
        flush_timings(output);
    if (output->setup.filter)
        flush_filter(output);
}

void output_close(struct output *output)
{
    output_flush(output);
    output_close_child_ends(output);
    fd_close(&output->stdout_pipe);
    fd_close(&output->stderr_pipe);
    fd_close(&output->copy);
}

/* Reads once from one of our ends, and tells whether anything came. */
static bool read_some(struct output *output, int *fd)
{
    char buffer[READ_SIZE];
    ssize_t got = *fd < 0 ? 0 : read(*fd, buffer, sizeof buffer);
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
        fd_close(fd);
    if (got <= 0)
        return false;
    struct span bytes = {buffer, (size_t)got};
    bool is_stdout = fd == &output->stdout_pipe;
    AUTO_STRBUF(kept);
    if (output->setup.timings) {
        if (is_stdout)
            timings_filter_stdout(output->setup.timings, bytes, &kept);
        else
            timings_filter_stderr(output->setup.timings, bytes, &kept);
        bytes = strbuf_span(&kept);
    }
    if (is_stdout)
        deliver_stdout(output, bytes);
    else
        filter_reports(output, bytes);
    return true;
}

/* Returns how long poll may wait before the filter must let go of what it holds, or -1. */
static int poll_timeout_ms(const struct output *output)
{
    const struct report_filter *filter = output->setup.filter;
    if (!filter || filter->deadline == 0)
        return -1;
    return (int)ceil(fmax(filter->deadline - clock_seconds(), 0) * 1000);
}

void output_pump(struct output *output, int socket, int spawner, const struct watch *watch)
{
    enum { SOCKET, SIGNALS, STDOUT, STDERR, WATCH };
    bool signal_sent = false;
    for (;;) {
        if (!signal_sent && signals_received())
            signal_sent = kill(spawner, signals_received()) == 0;
        struct pollfd fds[] = {
            [SOCKET] = {.fd = socket, .events = POLLIN},
            [SIGNALS] = {.fd = signals_fd(), .events = POLLIN},
            [STDOUT] = {.fd = output->stdout_pipe, .events = POLLIN},
            [STDERR] = {.fd = output->stderr_pipe, .events = POLLIN},
            [WATCH] = {.fd = watch->ready ? watch->fd : -1, .events = POLLIN},
        };
        poll(fds, COUNT_OF(fds), poll_timeout_ms(output));
        if (fds[SOCKET].revents)
            return;
        if (fds[SIGNALS].revents)
            signals_received();
        if (fds[STDOUT].revents)
            read_some(output, &output->stdout_pipe);
        if (fds[STDERR].revents)
            read_some(output, &output->stderr_pipe);
        if (fds[WATCH].revents && watch->ready)
            watch->ready(watch->data);
        if (poll_timeout_ms(output) == 0)
            flush_filter(output);
    }
}

static void drain(struct output *output, int *fd)
{
    for (int i = 0; i < MOST_DRAINING_READS; i++)
        if (!read_some(output, fd))
            return;
}

void output_drain(struct output *output)
{
    drain(output, &output->stdout_pipe);
    drain(output, &output->stderr_pipe);
}

struct error *output_check_saved(const struct output *output)
{
    errno = output->write_errno;
    return errno ? error_errno("--stdout: cannot write %s", output->setup.target) : NULL;
}
