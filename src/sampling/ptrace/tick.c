#include "sampling/ptrace/tick.h"

#include "ghc-perf/base/random.h"
#include "ghc-perf/base/system/clock.h"

/* How long we poll for the threads that we have asked to stop, before we sleep. */
#define POLL_SECONDS 40e-6

enum { THREAD_RECORD_SIZE = 1024 }; /* The ID lies within this many bytes of a pthread_t. */

/* Asks a running thread to stop. Of a sleeping thread, it notes since when it has slept. */
static void look_at(struct traced_threads *threads, struct traced_thread *thread)
{
    bool is_running = tracee_is_running(&thread->tracee);
    if (!thread->interrupted)
        thread->was_asleep = !is_running;
    if (is_running) {
        thread->asleep_since = 0;
        capturer_prepare(&threads->capturer, &thread->tracee);
        if (!thread->interrupted && !call_repair_is_active(&thread->repair)) {
            held_samples_close_latest(&thread->held);
            traced_thread_interrupt(thread);
        }
        return;
    }
    uint64_t timeslices = tracee_cpu_use(&thread->tracee).timeslices;
    bool has_run = timeslices != thread->seen_use.timeslices;
    thread->seen_at = clock_seconds();
    if (timeslices && (has_run || thread->asleep_since == 0))
        thread->asleep_since = thread->seen_at;
    thread->seen_use.timeslices = timeslices;
}

static bool any_about_to_stop(const struct traced_threads *threads)
{
    for (size_t i = 0; i < threads->items.count; i++)
        if (threads->items.items[i].interrupted && !threads->items.items[i].was_queued)
            return true;
    return false;
}

/* Threads stop within microseconds, and to sleep and be woken would take us longer than that. */
static void serve_imminent_stops(struct traced_threads *threads)
{
    double deadline = clock_seconds() + POLL_SECONDS;
    while (any_about_to_stop(threads) && clock_seconds() < deadline)
        traced_threads_serve(threads);
}

static bool is_giving_a_sample(const struct traced_threads *threads, pid_t pid)
{
    for (size_t i = 0; i < threads->items.count; i++)
        if (threads->items.items[i].tracee.pid == pid && threads->items.items[i].interrupted)
            return true;
    return false;
}

/* A pthread_t points at the C library's record of a thread, which holds the thread's ID. */
static struct traced_thread *find_os_thread(struct traced_threads *threads,
                                            struct traced_thread *first, uint64_t os_thread)
{
    pid_t words[THREAD_RECORD_SIZE / sizeof(pid_t)];
    if (!os_thread)
        return first;
    if (!tracee_read_all(&first->tracee, os_thread, words, sizeof words))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        struct traced_thread *thread = words[i] > 0 ? traced_threads_find(threads, words[i]) : NULL;
        if (thread && thread->tracee.pid == first->tracee.pid)
            return thread;
    }
    return NULL;
}

void tick_stop_sleepers(struct traced_threads *threads, struct traced_thread *first)
{
    uint64_t os_thread;
    while (wall_next_wanted(&threads->wall, first->tracee.pid, &os_thread)) {
        struct traced_thread *thread = find_os_thread(threads, first, os_thread);
        if (thread && thread->sampled && !thread->interrupted &&
            !call_repair_is_active(&thread->repair)) {
            thread->was_asleep = !tracee_is_running(&thread->tracee);
            traced_thread_interrupt(thread);
        }
    }
}

/* Lists the Haskell threads of each process that no stop is going to deal with. */
static void look_at_sleeping_processes(struct traced_threads *threads)
{
    for (size_t i = 0; i < threads->items.count; i++) {
        struct traced_thread *thread = &threads->items.items[i];
        if (!thread->sampled || thread->tracee.tid != thread->tracee.pid)
            continue;
        if (!is_giving_a_sample(threads, thread->tracee.pid))
            wall_list(&threads->wall, &thread->tracee, false);
        tick_stop_sleepers(threads, thread);
    }
}

void tick_begin(struct traced_threads *threads, double due)
{
    threads->tick_due = due;
    threads->tick_woke = clock_seconds();
    wall_advance(&threads->wall);
    /* Elapsed time needs every thread at every tick, so there the ticks come less often instead. */
    size_t stride = threads->plan->on_wall ? 1 : threads->items.count / MOST_THREADS_PER_TICK + 1;
    size_t first = stride > 1 ? random_bits() % stride : 0;
    for (size_t i = first; i < threads->items.count; i += stride) {
        struct traced_thread *thread = &threads->items.items[i];
        bool was_interrupted = thread->interrupted;
        if (thread->sampled)
            look_at(threads, thread);
        /* A thread must not be left waiting while we look at hundreds of others. */
        if (threads->items.count > MOST_THREADS_PER_TICK && thread->interrupted && !was_interrupted)
            serve_imminent_stops(threads);
    }
    serve_imminent_stops(threads);
    if (threads->plan->on_wall)
        look_at_sleeping_processes(threads);
}
