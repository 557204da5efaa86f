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
#include "sampling/ptrace/tick.h"
#include "sampling/ptrace/wall_time.h"

/* Before we leave, we wait this long for transfers to end, and again for threads to stop. */
#define PATIENCE_SECONDS 1.0
/* A wait that has no deadline is made of waits of this length. */
#define LONGEST_WAIT_SECONDS 3600.0

struct tracer {
    int socket; /* To ghc-perf; -1 once we no longer listen to it. */
    int stops;  /* A signalfd for SIGCHLD, which is readable when a thread has stopped. */
    pid_t pid;
    bool spawner;
    bool profile_wanted;
    struct traced_threads threads;
};

/*
 * Since Linux 6.12, a short time slice lets us onto a busy CPU as soon as we wake. Asking for one
 * needs no privilege. The structure is the kernel's sched_attr, which older C libraries lack.
 */
static void ask_for_short_time_slice(void)
{
    enum { SLICE_NS = 100000 };
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_ns, deadline, period;
    } attr = {.size = sizeof attr, .nice = getpriority(PRIO_PROCESS, 0), .slice_ns = SLICE_NS};
    syscall(SYS_sched_setattr, 0, &attr, 0);
}

/* We must hold none of ghc-perf's pipes open, and the terminal's signals are not for us. */
static void leave_parent(struct tracer *tracer)
{
    tracer->socket = dup2(tracer->socket, STDERR_FILENO + 1);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    closefrom(tracer->socket + 1);
    setpgid(0, 0);
    prctl(PR_SET_NAME, "ghc-perf-trace");
    fd_raise_limit();

    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    tracer->stops = signalfd(-1, &signals, SFD_NONBLOCK);
}

/*
 * Waits for a request, for a thread to stop, or for DEADLINE, which may be INFINITY. Threads that
 * have stopped are dealt with. Returns whether a request has come.
 */
static bool wait_until(struct tracer *tracer, double deadline)
{
    enum { REQUESTS, STOPS };
    struct pollfd fds[] = {
        [REQUESTS] = {.fd = tracer->socket, .events = POLLIN},
        [STOPS] = {.fd = tracer->stops, .events = POLLIN},
    };
    deadline = fmin(deadline, traced_threads_time_out(&tracer->threads));
    double left = fmin(fmax(deadline - clock_seconds(), 0), LONGEST_WAIT_SECONDS);
    struct timespec timeout = {.tv_sec = (time_t)left, .tv_nsec = (long)(fmod(left, 1) * 1e9)};
    ppoll(fds, COUNT_OF(fds), &timeout, NULL);
    if (fds[REQUESTS].revents)
        return true;
    struct signalfd_siginfo info;
    if (fds[STOPS].revents && read(tracer->stops, &info, sizeof info) > 0)
        traced_threads_serve(&tracer->threads);
    return false;
}

/* The wait for the next tick. It gets shorter if a process that was slow to sample ends. */
struct tick_wait {
    double start;
    double periods;
};

/* It is 0.5 to 1.5 periods at random, so that we keep step with nothing in the program. */
static struct tick_wait begin_wait(void)
{
    enum { STEPS = 1024 };
    double periods = 0.5 + (double)(random_bits() % STEPS) / STEPS;
    return (struct tick_wait){.start = clock_seconds(), .periods = periods};
}

static double end_of_wait(const struct traced_threads *threads, struct tick_wait waiting)
{
    if (threads->recorder.paused)
        return INFINITY;
    unsigned frequency = threads->watching.watcher ? WATCHER_TICKS : threads->plan->frequency;
    double period = fmax(1.0 / frequency, wall_least_period(&threads->wall));
    return waiting.start + waiting.periods * period;
}

/* Takes samples until a request comes. Returns false if ghc-perf has closed the socket. */
static bool await_request(struct tracer *tracer, struct tracer_request *request)
{
    struct traced_threads *threads = &tracer->threads;
    struct tick_wait waiting = begin_wait();
    while (!wait_until(tracer, end_of_wait(threads, waiting))) {
        double due = end_of_wait(threads, waiting);
        if (clock_seconds() < due)
            continue;
        waiting = begin_wait();
        tick_begin(threads, due);
    }
    return recv(tracer->socket, request, sizeof *request, MSG_WAITALL) == sizeof *request;
}

static void add_message(struct strbuf *reply, struct tracer_message message, const char *text)
{
    message.text_length = strlen(text);
    strbuf_add(reply, (struct span){(const char *)&message, sizeof message});
    strbuf_puts(reply, text);
}

static void add_warning(void *reply, const char *text)
{
    add_message(reply, (struct tracer_message){.kind = TRACER_WARNING}, text);
}

static bool send_profile(struct traced_threads *threads, int socket)
{
    AUTO_STRBUF(reply);
    struct warner warner = {.warn = add_warning, .data = &reply};
    if (threads->capturer.unknown_version)
        warner_say(&warner,
                   "only native stacks were taken, as the stack layout of GHC %s is not known; "
                   "if it is that of an older GHC, name that with --assume-ghc",
                   threads->capturer.unknown_version);
    if (threads->met_set_id)
        warner_say(&warner,
                   "a set-ID program was started, and under ptrace it ran without its rights");
    watching_warn(&threads->watching, &warner);
    if (threads->plan->on_allocation && !threads->watching.found_any)
        warner_say(&warner, "no Haskell program was seen, so no allocation was sampled");
    if (threads->plan->on_wall && !threads->recorder.thread_names.entries.count)
        warner_say(&warner,
                   "no Haskell thread was seen; --on wall samples only programs that GHC built");
    if (injecting_missed(&threads->injecting))
        add_message(&reply, (struct tracer_message){.kind = TRACER_ERROR}, INJECTION_MISSED);

    /* The rows are sent without their benchmark, so any name for it will do. */
    AUTO_RESULTS(rows);
    struct watcher *watcher = threads->watching.watcher;
    struct error *error = NULL;
    if (watcher && watcher->ops->save)
        error = watcher->ops->save(watcher, &rows, &warner);
    else
        recorder_save(&threads->recorder, "", &rows, &warner);
    if (error)
        add_message(&reply, (struct tracer_message){.kind = TRACER_ERROR}, error->message);
    error_destroy(error);
    if (threads->recorder.profile.quality[QUALITY_WALKED] > 0)
        add_message(&reply, (struct tracer_message){.kind = TRACER_WALKED}, "");
    for (size_t i = 0; i < rows.samples.count; i++) {
        const struct sample *row = &rows.samples.items[i];
        struct tracer_message message = {.kind = TRACER_ROW, .value = sample_number(row)};
        add_message(&reply, message, sample_label(&rows, row)->metric);
    }
    return fd_write_all(socket, strbuf_span(&reply));
}

/* Goes on watching, deaf to requests, for as long as the watcher asks. */
static void finish_watching(struct tracer *tracer)
{
    int socket = fd_take(&tracer->socket);
    while (!watching_wind_up(&tracer->threads.watching))
        wait_until(tracer, clock_seconds() + 1.0 / WATCHER_TICKS);
    tracer->socket = socket;
    watching_stop(&tracer->threads.watching);
}

/* Sends CODE, for which ghc-perf is waiting. Returns false if ghc-perf is gone. */
static bool answer(const struct tracer *tracer, int code)
{
    return send(tracer->socket, &code, sizeof code, MSG_NOSIGNAL) > 0;
}

/* Serves requests until the last. Returns whether that one asked for the profile. */
static bool serve(struct tracer *tracer)
{
    struct traced_threads *threads = &tracer->threads;
    struct tracer_request request;
    while (await_request(tracer, &request)) {
        traced_threads_flush(threads);
        if (request.kind == TRACER_SAVE)
            return true;
        struct watcher *watcher = threads->watching.watcher;
        if (request.kind == TRACER_BEGIN && watcher && watcher->ops->begin)
            watcher->ops->begin(watcher);
        if (request.kind == TRACER_END)
            finish_watching(tracer);
        bool is_on_cpu_time = !watcher && !threads->plan->on_wall;
        if (request.kind == TRACER_END && isfinite(request.cpu_seconds) && is_on_cpu_time)
            recorder_note(&threads->recorder, QUALITY_UNSAMPLED,
                          fmax(request.cpu_seconds - threads->weight, 0));
        threads->weight = 0;
        threads->recorder.paused = request.kind == TRACER_END;
        if (request.kind == TRACER_BEGIN)
            answer(tracer, 0);
    }
    return false;
}

static void settle(struct tracer *tracer, bool by_force)
{
    double deadline = clock_seconds() + PATIENCE_SECONDS;
    while (!traced_threads_settle(&tracer->threads, by_force) && clock_seconds() < deadline)
        wait_until(tracer, deadline);
}

/*
 * Tracing has a thread of its own. When that ends, the kernel lets all the traced threads go, so
 * they need not wait while the profile is saved. A thread that was stopped with a signal then gets
 * the signal.
 */
static void *trace(void *data)
{
    struct tracer *tracer = data;
    ask_for_short_time_slice();
    bool seized =
        tracer->stops >= 0 && traced_threads_seize(&tracer->threads, tracer->pid, !tracer->spawner);
    bool answered = answer(tracer, seized ? 0 : errno);
    if (seized && answered)
        tracer->profile_wanted = serve(tracer);
    tracer->socket = -1;
    tracer->threads.recorder.paused = true;
    watching_stop(&tracer->threads.watching);
    settle(tracer, false);
    settle(tracer, true);
    return NULL;
}

void tracer_main(int socket, const struct sampling_plan *plan, pid_t pid, bool spawner,
                 const struct injection *injection)
{
    struct tracer tracer = {.socket = socket, .pid = pid, .spawner = spawner};
    leave_parent(&tracer);
    int reply_socket = tracer.socket;
    traced_threads_init(&tracer.threads, plan);
    tracer.threads.injecting = (struct injecting){.injection = injection, .spawner = pid};
    pthread_t thread;
    if (pthread_create(&thread, NULL, trace, &tracer) == 0)
        pthread_join(thread, NULL);
    if (tracer.profile_wanted && !send_profile(&tracer.threads, reply_socket))
        _exit(EXIT_FAILURE);
    _exit(EXIT_SUCCESS);
}
