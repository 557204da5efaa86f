#include "sampling/ptrace/threads.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "ghc-perf/base/random.h"
#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"

#define BRIEF_WAIT 40e-6
#define PROMPT 200e-6

enum {
    OPTIONS = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC |
              PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD,
    AT_CALL = SIGTRAP | 0x80,
    /* With more threads than this, each tick looks at a random part of them. */
    MOST_LOOKS = 128,
    PERIODS_IN_STRETCH = 100,
};

void traced_threads_init(struct traced_threads *threads, const struct sampling_plan *plan)
{
    *threads = (struct traced_threads){plan};
    recorder_init(&threads->recorder, plan);
    capturer_init(&threads->capturer, plan, &threads->recorder.processes);
}

static struct traced_thread *find(struct traced_threads *threads, pid_t tid)
{
    for (size_t i = threads->items.count; i-- > 0;)
        if (threads->items.items[i].tracee.tid == tid)
            return &threads->items.items[i];
    return NULL;
}

static struct traced_thread *add(struct traced_threads *threads, pid_t tid, bool sampled)
{
    struct traced_thread thread = {.sampled = sampled};
    if (!tracee_open(&thread.tracee, tid))
        return NULL;
    thread.charged = thread.sampled_at = tracee_cpu_use(&thread.tracee).seconds;
    thread.seen_at = clock_seconds();
    ARRAY_PUSH(threads->items, thread);
    return &threads->items.items[threads->items.count - 1];
}

static void forget(struct traced_threads *threads, pid_t tid)
{
    struct traced_thread *thread = find(threads, tid);
    if (!thread)
        return;
    if (tid == thread->tracee.pid)
        processes_remove(&threads->recorder.processes, (uint32_t)tid);
    tracee_close(&thread->tracee);
    free(thread->last);
    strbuf_deinit(&thread->stretch);
    *thread = threads->items.items[--threads->items.count];
}

bool traced_threads_seize(struct traced_threads *threads, pid_t pid, bool sampled)
{
    AUTO_FREE char *folder = xasprintf("/proc/%d/task", pid);
    int code = ESRCH;
    /* A thread that we do not trace yet may start another meanwhile. */
    for (size_t before = SIZE_MAX; before != threads->items.count;) {
        AUTO_STRVEC(names);
        before = threads->items.count;
        folder_list(folder, &names);
        for (size_t i = 0; i < names.count; i++) {
            pid_t tid = (pid_t)strtol(names.items[i], NULL, 10);
            if (find(threads, tid))
                continue;
            if (ptrace(PTRACE_SEIZE, tid, NULL, OPTIONS) == 0)
                add(threads, tid, sampled);
            else
                code = errno;
        }
    }
    errno = code;
    return threads->items.count > 0;
}

static void interrupt(struct traced_thread *thread)
{
    struct cpu_use use = tracee_cpu_use(&thread->tracee);
    thread->turns = use.turns;
    thread->queued = use.queued;
    thread->interrupted = ptrace(PTRACE_INTERRUPT, thread->tracee.tid, NULL, NULL) == 0;
}

static void look_at(struct traced_threads *threads, struct traced_thread *thread)
{
    if (tracee_is_running(&thread->tracee)) {
        thread->asleep_since = 0;
        capturer_prepare(&threads->capturer, &thread->tracee);
        if (!thread->interrupted && !thread->repair.stage)
            interrupt(thread);
        return;
    }
    uint64_t turns = tracee_cpu_use(&thread->tracee).turns;
    thread->seen_at = clock_seconds();
    if (turns && (turns != thread->turns || thread->asleep_since == 0))
        thread->asleep_since = thread->seen_at;
    thread->turns = turns;
}

static bool any_about_to_stop(const struct traced_threads *threads)
{
    for (size_t i = 0; i < threads->items.count; i++)
        if (threads->items.items[i].interrupted && !threads->items.items[i].was_queued)
            return true;
    return false;
}

void traced_threads_interrupt(struct traced_threads *threads, double due)
{
    threads->due = due;
    threads->woke = clock_seconds();
    size_t stride = threads->items.count / MOST_LOOKS + 1;
    for (size_t i = stride > 1 ? random_bits() % stride : 0; i < threads->items.count;
         i += stride) {
        struct traced_thread *thread = &threads->items.items[i];
        if (thread->sampled)
            look_at(threads, thread);
    }
    /* They stop within microseconds, and to sleep and be woken would take us longer than that. */
    for (double until = clock_seconds() + BRIEF_WAIT;
         any_about_to_stop(threads) && clock_seconds() < until;)
        traced_threads_serve(threads);
}

static void keep_last(struct traced_thread *thread)
{
    if (thread->last_span > 0)
        stack_sample_pack(&thread->stretch, thread->last, thread->last_span);
    thread->stretch_span += thread->last_span;
    thread->last_span = 0;
}

static void end_stretch(struct traced_threads *threads, struct traced_thread *thread)
{
    double used = tracee_cpu_use(&thread->tracee).seconds - thread->charged;
    struct stack_sample sample;
    double span;
    keep_last(thread);
    for (struct span rest = strbuf_span(&thread->stretch);
         used > 0 && !threads->recorder.paused && stack_sample_unpack(&rest, &sample, &span);) {
        recorder_note(&threads->recorder, QUALITY_SAMPLES, 1);
        recorder_defer(&threads->recorder, &sample, used * span / thread->stretch_span);
        threads->weight += used * span / thread->stretch_span;
    }
    strbuf_resize(&thread->stretch, 0);
    thread->stretch_span = 0;
    thread->charged += used;
}

void traced_threads_flush(struct traced_threads *threads)
{
    for (size_t i = 0; i < threads->items.count; i++)
        end_stretch(threads, &threads->items.items[i]);
}

/* The calls in which a thread gives up its CPU, or makes the scheduler look whether it should. */
static bool is_waiting_call(long call)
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

/* A thread that WAITED for a CPU stands where it lost the last one. That is a fair place only if we
 * took the CPU, at the moment of our choice; if the scheduler chose, it favours some calls. */
static bool is_misplaced(const struct traced_threads *threads, const struct traced_thread *thread,
                         double waited, const struct user_regs_struct *registers)
{
    return waited > clock_seconds() - threads->due ||
           (threads->woke > threads->due + PROMPT &&
            is_waiting_call(system_call_number(&thread->tracee, registers)));
}

static void take_sample(struct traced_threads *threads, struct traced_thread *thread,
                        const struct user_regs_struct *registers)
{
    struct cpu_use use = tracee_cpu_use(&thread->tracee);
    double span = clock_seconds() - thread->seen_at;
    thread->seen_at += span;
    thread->was_queued = use.turns != thread->turns;
    if (thread->was_queued && is_misplaced(threads, thread, use.queued - thread->queued, registers))
        return;
    keep_last(thread);
    if (!thread->last)
        thread->last = xcalloc(1, sizeof *thread->last);
    capture(&threads->capturer, &thread->tracee, registers, thread->last);
    /* On a crowded CPU it may hardly have run since its last sample, which this then only repeats.
     */
    double ran = use.seconds - thread->sampled_at;
    thread->last_span = fmin(span, fmax(ran, fmin(3 * ran, 1.5 / threads->plan->frequency)));
    thread->sampled_at = use.seconds;
}

/* The rest of a call that we broke into belongs with the sample that was taken in it. */
static void step_repair(struct traced_thread *thread)
{
    double used = tracee_cpu_use(&thread->tracee).seconds;
    call_repair_step(&thread->repair, &thread->tracee);
    thread->last_span += thread->last_span > 0 ? used - thread->sampled_at : 0;
    thread->sampled_at = used;
    thread->seen_at = clock_seconds();
}

static bool is_set_id(pid_t pid)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/exe", pid);
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID));
}

/* Whichever thread called exec is now the process's first, and the others are gone. */
static void note_exec(struct traced_threads *threads, pid_t pid)
{
    unsigned long former = (unsigned long)pid;
    ptrace(PTRACE_GETEVENTMSG, pid, NULL, &former);
    struct traced_thread *thread = former == (unsigned long)pid ? find(threads, pid) : NULL;
    if (thread)
        end_stretch(threads, thread);
    forget(threads, (pid_t)former);
    forget(threads, pid);
    add(threads, pid, true);
    threads->met_set_id = threads->met_set_id || (geteuid() != 0 && is_set_id(pid));
}

static bool is_stop_signal(int signal)
{
    return signal == SIGSTOP || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

static bool is_in_set(const struct tracee *tracee, const char *set, int signal)
{
    AUTO_FREE char *bits = thread_status_field(tracee->tid, set);
    return bits && strtoull(bits, NULL, 16) >> (signal - 1) & 1;
}

/* These reach a traced thread even if it ignores them, and break into its call. */
static bool is_ignored(const struct tracee *tracee, int signal)
{
    return is_stop_signal(signal) ? is_in_set(tracee, "SigIgn", signal)
                                  : !is_in_set(tracee, "SigCgt", signal);
}

/* How long the thread has been in its call, at the least. */
static double time_asleep(const struct traced_thread *thread)
{
    /* It has had one more turn since it fell asleep: that which brought it here. */
    return thread->asleep_since > 0 && tracee_cpu_use(&thread->tracee).turns <= thread->turns + 1
               ? clock_seconds() - thread->asleep_since
               : 0;
}

static void mend_call(struct traced_thread *thread, const struct user_regs_struct *registers,
                      int signal)
{
    struct call_repair *repair = &thread->repair;
    bool at_call = repair->stage || system_call_number(&thread->tracee, registers) >= 0;
    if (!at_call && !call_watch_is_on(&thread->watch))
        return;
    if (signal && !is_ignored(&thread->tracee, signal)) {
        call_repair_abandon(repair, &thread->tracee); /* a handler rightly cuts a call short */
        if (is_in_set(&thread->tracee, "SigCgt", signal))
            call_watch_handler(&thread->watch, at_call);
    } else if (repair->stage) {
        call_repair_persist(repair);
    } else if (at_call && !thread->watch.settled) {
        call_repair_begin(repair, &thread->tracee, registers, time_asleep(thread), signal);
    }
    thread->asleep_since = 0;
}

/* The stop at a call's end stands in for any that we asked for, which may have cut the call. */
static void step_watch(struct traced_thread *thread)
{
    struct user_regs_struct registers;
    long number = system_call_beginning(&thread->tracee);
    call_watch_call(&thread->watch, number);
    if (number < 0 && tracee_get_registers(&thread->tracee, &registers))
        mend_call(thread, &registers, 0);
}

/* For a stop that we asked for (SIGNAL is 0), or a signal on its way to the thread. */
static void pass_through(struct traced_threads *threads, struct traced_thread *thread, int signal)
{
    struct user_regs_struct registers;
    if (!tracee_get_registers(&thread->tracee, &registers))
        return;
    if (thread->interrupted && !thread->repair.stage && !threads->recorder.paused)
        take_sample(threads, thread, &registers);
    if (signal)
        thread->sampled_at = tracee_cpu_use(&thread->tracee).seconds; /* it has yet to run on */
    mend_call(thread, &registers, signal);
}

/* A new thread or process is first heard of when it stops at its start. */
static struct traced_thread *welcome(struct traced_threads *threads, pid_t tid)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/comm", tid);
    AUTO_FREE char *name = file_read_value(path);
    return add(threads, tid, name && !equal(name, "ghc-perf-spawn"));
}

/* Returns how the thread is to go on. */
static enum __ptrace_request serve_thread(struct traced_threads *threads,
                                          struct traced_thread *thread, int event, int signal)
{
    bool was_repairing = thread->repair.stage;
    if (thread->stretch_span * threads->plan->frequency >= PERIODS_IN_STRETCH ||
        event == PTRACE_EVENT_EXIT)
        end_stretch(threads, thread);
    if (event == PTRACE_EVENT_EXIT)
        thread->sampled = false;
    else if (event == PTRACE_EVENT_STOP && is_stop_signal(signal))
        call_repair_abandon(&thread->repair, &thread->tracee);
    else if (signal == AT_CALL && was_repairing)
        step_repair(thread);
    else if (signal == AT_CALL)
        step_watch(thread);
    else if (!event || event == PTRACE_EVENT_STOP)
        pass_through(threads, thread, event ? 0 : signal);
    if (threads->giving_up && thread->repair.stage == REPAIR_ENTERING)
        call_repair_abandon(&thread->repair, &thread->tracee);
    if (was_repairing && !thread->repair.stage)
        call_watch_result_given(&thread->watch);
    thread->interrupted = false; /* any stop satisfies the request */
    return thread->repair.stage || call_watch_is_on(&thread->watch) ? PTRACE_SYSCALL : PTRACE_CONT;
}

static void serve_stop(struct traced_threads *threads, pid_t tid, int event, int signal)
{
    if (event == PTRACE_EVENT_EXEC)
        note_exec(threads, tid);
    struct traced_thread *thread = find(threads, tid);
    thread = thread ? thread : welcome(threads, tid);
    enum __ptrace_request request =
        thread ? serve_thread(threads, thread, event, signal) : PTRACE_CONT;
    if (event == PTRACE_EVENT_STOP && is_stop_signal(signal))
        request = PTRACE_LISTEN; /* job control: it stays stopped until SIGCONT */
    ptrace(request, tid, NULL, (long)(event || signal == AT_CALL ? 0 : signal));
}

void traced_threads_serve(struct traced_threads *threads)
{
    int status;
    /* A program that never stops starting threads must not keep us from our other duties. */
    for (size_t left = threads->items.count + MOST_LOOKS; left; left--) {
        pid_t tid = waitpid(-1, &status, WNOHANG | __WALL);
        if (tid <= 0)
            return;
        if (WIFSTOPPED(status))
            serve_stop(threads, tid, status >> 16, WSTOPSIG(status));
        else
            forget(threads, tid);
    }
    raise(SIGCHLD);
}

double traced_threads_time_out(struct traced_threads *threads)
{
    double next = INFINITY, now = clock_seconds();
    for (size_t i = 0; i < threads->items.count; i++) {
        struct traced_thread *thread = &threads->items.items[i];
        double deadline = call_repair_deadline(&thread->repair);
        if (deadline > now)
            next = fmin(next, deadline);
        else if (!thread->interrupted)
            interrupt(thread);
    }
    return next;
}

bool traced_threads_settle(struct traced_threads *threads, bool by_force)
{
    bool settled = true;
    threads->giving_up = by_force;
    for (size_t i = 0; i < threads->items.count; i++) {
        struct traced_thread *thread = &threads->items.items[i];
        bool needed = call_repair_needs_us(&thread->repair);
        if (needed && by_force && !thread->interrupted)
            interrupt(thread);
        settled = settled && !thread->interrupted && !needed;
    }
    return settled;
}
