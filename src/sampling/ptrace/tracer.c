#include "sampling/ptrace/tracer.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ghc-perf/base/random.h"
#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/encodings/encoding.h"
#include "sampling/ptrace/threads.h"

/* How long we wait for a transfer to end, and then for a thread to stop, before we leave. */
#define PATIENCE 1.0

struct tracer {
    int socket, stops;
    pid_t pid;
    bool spawner;
    bool wanted; /* the profile */
    struct traced_threads threads;
};

/* A short time slice lets us onto a busy CPU as soon as we wake (Linux 6.12), and needs no right.
 */
static void ask_for_promptness(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_ns, deadline, period;
    } wish = {sizeof wish, .nice = getpriority(PRIO_PROCESS, 0), .slice_ns = 100000};
    syscall(SYS_sched_setattr, 0, &wish, 0);
}

/* We must hold none of ghc-perf's pipes open, and the terminal's signals are not for us. */
static void leave_parent(struct tracer *tracer)
{
    sigset_t all;
    tracer->socket = dup2(tracer->socket, STDERR_FILENO + 1);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    closefrom(tracer->socket + 1);
    setpgid(0, 0);
    prctl(PR_SET_NAME, "ghc-perf-trace");
    fd_raise_limit();
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    sigemptyset(&all);
    sigaddset(&all, SIGCHLD);
    tracer->stops = signalfd(-1, &all, SFD_NONBLOCK);
}

/* Serves stops until one comes, or DEADLINE (INFINITY for none). True if a request has come. */
static bool wait_until(struct tracer *tracer, double deadline)
{
    struct pollfd fds[] = {{tracer->socket, POLLIN}, {tracer->stops, POLLIN}};
    deadline = fmin(deadline, traced_threads_time_out(&tracer->threads));
    double left = fmin(fmax(deadline - clock_seconds(), 0), 3600);
    ppoll(fds, COUNT_OF(fds), &(struct timespec){(time_t)left, (long)(fmod(left, 1) * 1e9)}, NULL);
    struct signalfd_siginfo info;
    /* A request comes first: ghc-perf sends it before it starts the run that it is about. */
    if (!fds[0].revents && fds[1].revents && read(tracer->stops, &info, sizeof info) > 0)
        traced_threads_serve(&tracer->threads);
    return fds[0].revents != 0;
}

/* At random, so that we keep step with nothing that the program does. */
static double next_tick(const struct tracer *tracer)
{
    return clock_seconds() +
           (0.5 + (double)(random_bits() % 1024) / 1024) / tracer->threads.plan->frequency;
}

static bool await_request(struct tracer *tracer, struct tracer_request *request)
{
    double tick = tracer->threads.recorder.paused ? INFINITY : next_tick(tracer);
    while (!wait_until(tracer, tick)) {
        if (clock_seconds() < tick)
            continue;
        double due = tick;
        tick = next_tick(tracer);
        traced_threads_interrupt(&tracer->threads, due);
    }
    return recv(tracer->socket, request, sizeof *request, MSG_WAITALL) == sizeof *request;
}

static void add_warning(void *rows, const char *message)
{
    results_add_named_context(rows, TRACER_BENCHMARK, TRACER_WARNING, message);
}

static bool send_profile(struct traced_threads *threads, int socket)
{
    AUTO_RESULTS(rows);
    struct warner warner = {add_warning, &rows};
    if (threads->capturer.unknown_version)
        warner_say(&warner,
                   "only native stacks were taken, as the stack layout of GHC %s is not known; "
                   "if it is that of an older GHC, name that with --assume-ghc",
                   threads->capturer.unknown_version);
    if (threads->met_set_id)
        warner_say(&warner,
                   "a set-ID program was started, and under ptrace it ran without its rights");
    recorder_save(&threads->recorder, TRACER_BENCHMARK, &rows, &warner);
    FILE *out = fdopen(socket, "w");
    if (out)
        tsv_write(&rows, out);
    return out && !ferror(out) && fclose(out) == 0;
}

/* True if the profile is wanted. */
static bool serve(struct tracer *tracer)
{
    struct traced_threads *threads = &tracer->threads;
    struct tracer_request request;
    while (await_request(tracer, &request)) {
        traced_threads_flush(threads);
        if (request.kind == TRACER_SAVE)
            return true;
        if (request.kind == TRACER_END && isfinite(request.cpu_seconds))
            recorder_note(&threads->recorder, QUALITY_UNSAMPLED,
                          fmax(request.cpu_seconds - threads->weight, 0));
        threads->weight = 0;
        threads->recorder.paused = request.kind == TRACER_END;
    }
    return false;
}

static void settle(struct tracer *tracer, bool by_force)
{
    for (double deadline = clock_seconds() + PATIENCE;
         !traced_threads_settle(&tracer->threads, by_force) && clock_seconds() < deadline;)
        wait_until(tracer, deadline);
}

/* The end of this thread lets all others go, so that they need not wait while the profile is saved.
 * A signal that one is stopped with is then delivered. */
static void *trace(void *data)
{
    struct tracer *tracer = data;
    ask_for_promptness();
    int code =
        tracer->stops >= 0 && traced_threads_seize(&tracer->threads, tracer->pid, !tracer->spawner)
            ? 0
            : errno;
    tracer->wanted =
        send(tracer->socket, &code, sizeof code, MSG_NOSIGNAL) > 0 && !code && serve(tracer);
    tracer->socket = -1;
    tracer->threads.recorder.paused = true;
    settle(tracer, false);
    settle(tracer, true);
    return NULL;
}

void tracer_main(int socket, const struct sampling_plan *plan, pid_t pid, bool spawner)
{
    struct tracer tracer = {socket, .pid = pid, .spawner = spawner};
    pthread_t thread;
    leave_parent(&tracer);
    socket = tracer.socket;
    traced_threads_init(&tracer.threads, plan);
    if (pthread_create(&thread, NULL, trace, &tracer) == 0)
        pthread_join(thread, NULL);
    _exit(tracer.wanted && !send_profile(&tracer.threads, socket));
}
