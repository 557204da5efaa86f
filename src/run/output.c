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

/* More than a pipe can hold, yet a bound on a descendant that goes on writing. */
enum { READ_SIZE = 1 << 16, MOST_DRAINING_READS = 512 };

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

/* A terminal like our stderr. It changes no byte, since ours will do that. */
static bool open_terminal(int *ours, int *theirs)
{
    struct termios modes;
    struct winsize size;
    char name[64];
    if (tcgetattr(STDERR_FILENO, &modes) != 0)
        return false;
    AUTO_CLOSE int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
    if (master < 0 || grantpt(master) != 0 || unlockpt(master) != 0 ||
        ptsname_r(master, name, sizeof name) != 0)
        return false;
    AUTO_CLOSE int slave = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC);
    modes.c_oflag &= ~(tcflag_t)OPOST;
    if (slave < 0 || tcsetattr(slave, TCSANOW, &modes) != 0)
        return false;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0)
        ioctl(slave, TIOCSWINSZ, &size);
    *ours = fd_take(&master);
    *theirs = fd_take(&slave);
    return true;
}

static bool target_is(const struct output_setup *setup, const char *keyword)
{
    return equal(setup->target ? setup->target : setup->expected ? "pipe" : "inherit", keyword);
}

/* Where stdout ends up; -1 for nowhere, and for our own stdout unless COPY. */
static struct error *open_destination(const struct output_setup *setup, bool copy, int *fd)
{
    if (target_is(setup, "pipe"))
        return NULL;
    if (target_is(setup, "null"))
        return file_open("/dev/null", O_WRONLY, fd);
    if (!target_is(setup, "inherit"))
        return file_open(setup->target, O_WRONLY | O_CREAT | O_TRUNC, fd);
    if (!copy && !setup->stdout_is_taken)
        return NULL;
    *fd = fcntl(setup->stdout_is_taken ? STDERR_FILENO : STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    return *fd < 0 ? error_errno("cannot pass the program's output on") : NULL;
}

struct error *output_open(struct output *output, const struct output_setup *setup)
{
    *output = (struct output){*setup, -1, -1, -1, -1, -1};
    bool piped = setup->expected || target_is(setup, "pipe");
    TRY(open_destination(setup, piped, piped ? &output->copy : &output->child_stdout));
    if (piped)
        TRY(open_pipe(&output->stdout_pipe, &output->child_stdout));
    if (setup->filter && !open_terminal(&output->stderr_pipe, &output->child_stderr))
        TRY(open_pipe(&output->stderr_pipe, &output->child_stderr));
    return NULL;
}

bool output_needs_each_run(const struct output_setup *setup)
{
    return setup->filter || setup->expected ||
           !(target_is(setup, "inherit") || target_is(setup, "null"));
}

void output_started(struct output *output)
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
    if (!signals_write(fd, bytes) && fd == output->copy && errno != EPIPE && !signals_received() &&
        !target_is(&output->setup, "inherit"))
        output->write_errno = errno;
}

static void pass_filtered(struct output *output)
{
    pass_on(output, STDERR_FILENO, strbuf_span(&output->setup.filter->out));
    strbuf_resize(&output->setup.filter->out, 0);
}

static void flush_filter(struct output *output)
{
    report_filter_flush(output->setup.filter);
    pass_filtered(output);
}

void output_close(struct output *output)
{
    if (output->setup.filter)
        flush_filter(output);
    output_started(output);
    fd_close(&output->stdout_pipe);
    fd_close(&output->stderr_pipe);
    fd_close(&output->copy);
}

static void check_stdout(struct output *output, struct span bytes)
{
    const struct span *expected = output->setup.expected;
    for (size_t i = 0; expected && !output->differs && i < bytes.length; i++) {
        output->differs =
            output->matched == expected->length || expected->data[output->matched] != bytes.data[i];
        output->matched += !output->differs;
    }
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
    if (fd == &output->stdout_pipe) {
        check_stdout(output, bytes);
        pass_on(output, output->copy, bytes);
    } else {
        report_filter_feed(output->setup.filter, bytes, clock_seconds());
        pass_filtered(output);
    }
    return true;
}

static int patience_ms(const struct output *output)
{
    const struct report_filter *filter = output->setup.filter;
    if (!filter || filter->deadline == 0)
        return -1;
    return (int)ceil(fmax(filter->deadline - clock_seconds(), 0) * 1000);
}

void output_pump(struct output *output, int socket, int helper, const struct watch *watch)
{
    for (bool told = false;;) {
        if (!told && signals_received())
            told = kill(helper, signals_received()) == 0;
        struct pollfd fds[] = {{socket, POLLIN},
                               {signals_fd(), POLLIN},
                               {output->stdout_pipe, POLLIN},
                               {output->stderr_pipe, POLLIN},
                               {watch->ready ? watch->fd : -1, POLLIN}};
        poll(fds, COUNT_OF(fds), patience_ms(output));
        if (fds[0].revents)
            return;
        if (fds[1].revents)
            signals_received();
        if (fds[2].revents)
            read_some(output, &output->stdout_pipe);
        if (fds[3].revents)
            read_some(output, &output->stderr_pipe);
        if (fds[4].revents && watch->ready)
            watch->ready(watch->data);
        if (patience_ms(output) == 0)
            flush_filter(output);
    }
}

void output_drain(struct output *output)
{
    for (int i = 0; i < MOST_DRAINING_READS && read_some(output, &output->stdout_pipe); i++)
        ;
    for (int i = 0; i < MOST_DRAINING_READS && read_some(output, &output->stderr_pipe); i++)
        ;
}

struct error *output_check_saved(const struct output *output)
{
    errno = output->write_errno;
    return errno ? error_errno("--stdout: cannot write %s", output->setup.target) : NULL;
}

size_t output_mismatch(const struct output *output)
{
    const struct span *expected = output->setup.expected;
    if (!expected || (!output->differs && output->matched == expected->length))
        return 0;
    return span_line_number(*expected, expected->data + output->matched);
}
