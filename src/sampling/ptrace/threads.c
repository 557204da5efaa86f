#include "sampling/ptrace/threads.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/linux/proc_exe.h"
#include "sampling/ptrace/sleepers.h"
#include "sampling/ptrace/wall_time.h"
#include "sampling/watch/allocation.h"

/* A tick is late if it begins this long after it was due. */
#define LATE_SECONDS 200e-6

enum {
    TRACE_OPTIONS = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                    PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD,
    /* What waitpid gives as the signal of a stop at the start or the end of a system call. */
    CALL_STOP_SIGNAL = SIGTRAP | 0x80,
};

struct stop {
    enum {
        STOP_INTERRUPTION, /* We asked for it, the thread is new, or a signal is on its way. */
        STOP_CALL,
        STOP_JOB_CONTROL,
        STOP_EXEC,
        STOP_EXIT,
        STOP_OTHER, /* The thread has started a thread or a process, or met our breakpoint. */
    } kind;
    int signal; /* the one to deliver when the thread is resumed, or 0 */
};

void traced_threads_init(struct traced_threads *threads, const struct sampling_plan *plan)
{
    *threads = (struct traced_threads){.plan = plan};
    recorder_init(&threads->recorder, plan);
    capturer_init(&threads->capturer, plan, &threads->recorder.processes);
    threads->wall = (struct wall){.capturer = &threads->capturer, .recorder = &threads->recorder};
    threads->watching = (struct watching){.watcher = plan->watcher,
                                          .method = plan->watch_method,
                                          .capturer = &threads->capturer,
                                          .recorder = &threads->recorder,
                                          .threads = &threads->items};
    if (plan->on_allocation)
        threads->watching.watcher =
            allocation_watcher_create(&threads->capturer, &threads->recorder);
}

static double sampling_period(const struct traced_threads *threads)
{
    return 1.0 / threads->plan->frequency;
}

static double cpu_seconds(const struct traced_thread *thread)
{
    return tracee_cpu_use(&thread->tracee).seconds;
}

static struct traced_thread *find_thread(struct traced_threads *threads, pid_t tid)
{
    for (size_t i = threads->items.count; i-- > 0;)
        if (threads->items.items[i].tracee.tid == tid)
            return &threads->items.items[i];
    return NULL;
}

/* Returns NULL if the thread is gone. */
static struct traced_thread *add_thread(struct traced_threads *threads, pid_t tid, bool sampled)
{
    struct traced_thread thread = {.sampled = sampled};
    if (!tracee_open(&thread.tracee, tid))
        return NULL;
    struct cpu_use use = tracee_cpu_use(&thread.tracee);
    held_samples_init(&thread.held, use.seconds);
    thread.first_timeslices = use.timeslices;
    thread.seen_at = clock_seconds();
    ARRAY_PUSH(threads->items, thread);
    return &threads->items.items[threads->items.count - 1];
}

static void remove_thread(struct traced_threads *threads, pid_t tid)
{
    struct traced_thread *thread = find_thread(threads, tid);
    if (!thread)
        return;
    if (tid == thread->tracee.pid) {
        wall_forget(&threads->wall, tid);
        watching_forget(&threads->watching, tid);
        processes_remove(&threads->recorder.processes, (uint32_t)tid);
    }
    tracee_close(&thread->tracee);
    watching_forget_thread(&threads->watching, thread);
    held_samples_deinit(&thread->held);
    *thread = threads->items.items[--threads->items.count];
}

bool traced_threads_seize(struct traced_threads *threads, pid_t pid, bool sampled)
{
    AUTO_FREE char *folder = xasprintf("/proc/%d/task", pid);
    int code = ESRCH;
    size_t count_before;
    /* A thread that we do not trace yet may start another, so we repeat until none is new. */
    do {
        AUTO_STRVEC(names);
        count_before = threads->items.count;
        folder_list(folder, &names);
        for (size_t i = 0; i < names.count; i++) {
            pid_t tid = (pid_t)strtol(names.items[i], NULL, 10);
            if (find_thread(threads, tid))
                continue;
            if (ptrace(PTRACE_SEIZE, tid, NULL, TRACE_OPTIONS) == 0)
                add_thread(threads, tid, sampled);
            else
                code = errno;
        }
    } while (threads->items.count != count_before);
    errno = code;
    return threads->items.count > 0;
}

static void flush_thread(struct traced_threads *threads, struct traced_thread *thread)
{
    threads->weight += held_samples_flush(&thread->held, cpu_seconds(thread), &threads->recorder);
}

void traced_threads_flush(struct traced_threads *threads)
{
    wall_flush(&threads->wall);
    for (size_t i = 0; i < threads->items.count; i++)
        flush_thread(threads, &threads->items.items[i]);
}

/* Whether a thread gives up its CPU in this call, or makes the scheduler ask whether it should. */
static bool is_scheduling_call(long call)
{
    static const long calls[] = {
        SYS_futex,  SYS_sched_yield,     SYS_nanosleep,     SYS_clock_nanosleep,
        SYS_ppoll,  SYS_pselect6,        SYS_epoll_pwait,   SYS_wait4,
        SYS_waitid, SYS_rt_sigtimedwait, SYS_clock_gettime, SYS_getrusage,
        SYS_times,
#ifdef SYS_poll
        SYS_poll,   SYS_select,          SYS_epoll_wait,    SYS_pause,
#endif
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (call == calls[i])
            return true;
    return false;
}

/*
 * A thread that was QUEUED for a CPU for that many seconds stops at the place where it lost the
 * CPU. That place is a fair sample only if the tracer took the CPU, at the random moment of its
 * tick. If the scheduler chose the moment, it favours some system calls.
 */
static bool is_biased(const struct traced_threads *threads, const struct traced_thread *thread,
                      double queued, const struct user_regs_struct *registers)
{
    bool queued_before_tick = queued > clock_seconds() - threads->tick_due;
    if (queued_before_tick)
        return true;
    bool tick_was_late = threads->tick_woke > threads->tick_due + LATE_SECONDS;
    return tick_was_late && is_scheduling_call(arch_call_number(&thread->tracee, registers));
}

static void take_sample(struct traced_threads *threads, struct traced_thread *thread,
                        const struct user_regs_struct *registers)
{
    struct cpu_use use = tracee_cpu_use(&thread->tracee);
    double elapsed = clock_seconds() - thread->seen_at;
    double queued = use.queued_seconds - thread->seen_use.queued_seconds;
    thread->seen_at += elapsed;
    thread->was_queued = use.timeslices != thread->seen_use.timeslices;
    if (threads->plan->on_wall) {
        /* A thread that had stopped for a signal seemed asleep too, but was in no system call. */
        bool asleep = thread->was_asleep && arch_call_number(&thread->tracee, registers) >= 0;
        uint64_t id = wall_sample(&threads->wall, &thread->tracee, registers, asleep);
        thread->repairs_for = call_repair_is_active(&thread->repair) ? id : 0;
        return;
    }
    if (thread->was_queued && is_biased(threads, thread, queued, registers))
        return;
    struct stack_sample *sample =
        held_samples_add(&thread->held, use.seconds, elapsed, sampling_period(threads));
    capture(&threads->capturer, &thread->tracee, registers, sample);
}

/* Returns for how long, at least, a thread that has just stopped had been asleep in its call. */
static double end_sleep(struct traced_thread *thread)
{
    double since = thread->asleep_since;
    thread->asleep_since = 0;
    if (since == 0)
        return 0;
    /* It needed one timeslice to reach this stop. If it had more, it has woken in between. */
    if (tracee_cpu_use(&thread->tracee).timeslices > thread->seen_use.timeslices + 1)
        return 0;
    return clock_seconds() - since;
}

static void serve_interruption(struct traced_threads *threads, struct traced_thread *thread,
                               int signal)
{
    struct user_regs_struct registers;
    if (!tracee_get_registers(&thread->tracee, &registers))
        return;
    bool may_sample = !call_repair_is_active(&thread->repair) && !threads->recorder.paused &&
                      !threads->watching.watcher;
    call_repair_at_interruption(&thread->repair, &thread->tracee, &registers, signal,
                                end_sleep(thread));
    /* No sample is taken during a repair, so this is the last chance to see the wait. */
    bool begins_wait = threads->plan->on_wall && call_repair_is_active(&thread->repair);
    if (may_sample && (thread->interrupted || begins_wait))
        take_sample(threads, thread, &registers);
    /* Unless the thread moves on from here, the next sample would only show this stop. */
    if (signal)
        held_samples_restart_span(&thread->held, cpu_seconds(thread));
}

static void serve_call(struct traced_thread *thread)
{
    bool was_repairing = call_repair_is_active(&thread->repair);
    call_repair_at_call(&thread->repair, &thread->tracee, end_sleep(thread));
    if (!was_repairing)
        return;
    /* The rest of a call that we broke into belongs to the sample that was taken in that call. */
    held_samples_extend_latest(&thread->held, cpu_seconds(thread));
    thread->seen_at = clock_seconds();
}

static void serve_thread(struct traced_threads *threads, struct traced_thread *thread,
                         struct stop stop)
{
    if (stop.kind == STOP_EXIT || held_samples_are_due(&thread->held, sampling_period(threads)))
        flush_thread(threads, thread);
    if (stop.kind == STOP_EXIT)
        thread->sampled = false;
    else if (stop.kind == STOP_JOB_CONTROL)
        call_repair_at_job_stop(&thread->repair, &thread->tracee);
    else if (stop.kind == STOP_CALL)
        serve_call(thread);
    else if (stop.kind == STOP_INTERRUPTION)
        serve_interruption(threads, thread, stop.signal);
    if (threads->giving_up)
        call_repair_give_up(&thread->repair, &thread->tracee);
}

static bool is_set_id(pid_t pid)
{
    AUTO_FREE char *path = proc_exe_link(pid);
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID));
}

/* Whichever thread called exec now has the id of the process, and the other threads are gone. */
static void note_exec(struct traced_threads *threads, pid_t pid)
{
    unsigned long former_tid = (unsigned long)pid;
    ptrace(PTRACE_GETEVENTMSG, pid, NULL, &former_tid);
    struct traced_thread *first_thread = find_thread(threads, pid);
    if (first_thread && (pid_t)former_tid == pid)
        flush_thread(threads, first_thread);
    remove_thread(threads, (pid_t)former_tid);
    remove_thread(threads, pid);
    struct traced_thread *thread = add_thread(threads, pid, true);
    if (thread)
        watching_at_exec(&threads->watching, thread);
    injecting_at_exec(&threads->injecting, pid);
    if (geteuid() != 0 && is_set_id(pid))
        threads->met_set_id = true;
}

/* We first hear of a new thread or process when it stops at its start. */
static struct traced_thread *add_new_thread(struct traced_threads *threads, pid_t tid)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/comm", tid);
    AUTO_FREE char *name = file_read_value(path);
    return add_thread(threads, tid, name && !equal(name, "ghc-perf-spawn"));
}

/* Decodes a STATUS of waitpid. */
static struct stop stop_of(int status)
{
    int signal = WSTOPSIG(status);
    int event = status >> 16;
    switch (event) {
    case 0:
        if (signal == CALL_STOP_SIGNAL)
            return (struct stop){.kind = STOP_CALL};
        return (struct stop){.kind = STOP_INTERRUPTION, .signal = signal};
    case PTRACE_EVENT_STOP:
        if (is_job_stop_signal(signal))
            return (struct stop){.kind = STOP_JOB_CONTROL};
        return (struct stop){.kind = STOP_INTERRUPTION};
    case PTRACE_EVENT_EXEC:
        return (struct stop){.kind = STOP_EXEC};
    case PTRACE_EVENT_EXIT:
        return (struct stop){.kind = STOP_EXIT};
    default:
        return (struct stop){.kind = STOP_OTHER};
    }
}

/*
 * Returns the time from which a thread that we find stopped NOW has been held. One that had to wait
 * for a CPU before it could stop would have waited without us too.
 */
static double held_since(const struct traced_thread *thread, double now)
{
    return thread->interrupted && !thread->was_queued ? thread->interrupted_at : now;
}

static void serve_stop(struct traced_threads *threads, pid_t tid, struct stop stop)
{
    double found_at = clock_seconds();
    if (stop.kind == STOP_EXEC)
        note_exec(threads, tid);
    if (stop.signal == SIGTRAP && injecting_at_trap(&threads->injecting, tid))
        stop = (struct stop){.kind = STOP_OTHER};
    struct traced_thread *thread = find_thread(threads, tid);
    if (!thread)
        thread = add_new_thread(threads, tid);
    double since = found_at;
    bool is_held = true; /* A thread that was asleep anyway has lost nothing. */
    if (thread) {
        if (watching_at_signal(&threads->watching, thread, stop.signal))
            stop.signal = 0;
        serve_thread(threads, thread, stop);
        watching_before_resuming(&threads->watching, thread);
        since = held_since(thread, found_at);
        is_held = !(thread->interrupted && thread->was_asleep);
        thread->interrupted = false; /* A stop of any kind satisfies our request. */
    }

    enum __ptrace_request request = PTRACE_CONT;
    if (stop.kind == STOP_JOB_CONTROL)
        request = PTRACE_LISTEN; /* The thread stays stopped until it gets SIGCONT. */
    else if (thread && call_repair_needs_call_stops(&thread->repair))
        request = PTRACE_SYSCALL;
    /* The clock is read first, because the thread may take our CPU as soon as it is resumed. */
    recorder_note(&threads->recorder, QUALITY_HELD, is_held ? clock_seconds() - since : 0);
    ptrace(request, tid, NULL, (long)stop.signal);
    struct traced_thread *first =
        thread && threads->plan->on_wall ? find_thread(threads, thread->tracee.pid) : NULL;
    if (first && !threads->recorder.paused)
        sleepers_stop(threads, first);
}

void traced_threads_serve(struct traced_threads *threads)
{
    /* A program that never stops starting threads must not keep us from our other duties. */
    size_t most_stops = threads->items.count + MOST_THREADS_PER_TICK;
    for (size_t i = 0; i < most_stops; i++) {
        int status;
        pid_t tid = waitpid(-1, &status, WNOHANG | __WALL);
        if (tid <= 0)
            return;
        if (WIFSTOPPED(status)) {
            serve_stop(threads, tid, stop_of(status));
        } else {
            injecting_at_exit(&threads->injecting, tid);
            remove_thread(threads, tid);
        }
    }
    raise(SIGCHLD); /* This makes the tracer come back for the remaining stops. */
}

double traced_threads_time_out(struct traced_threads *threads)
{
    double now = clock_seconds();
    double next = INFINITY;
    for (size_t i = 0; i < threads->items.count; i++) {
        struct traced_thread *thread = &threads->items.items[i];
        double deadline = call_repair_deadline(&thread->repair);
        if (deadline > now)
            next = fmin(next, deadline);
        else if (!thread->interrupted)
            traced_thread_interrupt(thread);
    }
    return next;
}

bool traced_threads_settle(struct traced_threads *threads, bool by_force)
{
    bool settled = true;
    threads->giving_up = by_force;
    for (size_t i = 0; i < threads->items.count; i++) {
        struct traced_thread *thread = &threads->items.items[i];
        bool needs_tracer = call_repair_needs_tracer(&thread->repair);
        if (needs_tracer && by_force && !thread->interrupted)
            traced_thread_interrupt(thread);
        if (needs_tracer || thread->interrupted ||
            watching_needs_tracer(&threads->watching, thread))
            settled = false;
    }
    return settled;
}
