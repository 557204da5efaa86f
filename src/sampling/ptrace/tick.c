#include "sampling/ptrace/tick.h"

#include "ghc-perf/base/random.h"
#include "ghc-perf/base/system/clock.h"
#include "sampling/ptrace/sleepers.h"
#include "sampling/ptrace/wall_time.h"

/* How long we poll for the threads that we have asked to stop, before we sleep. */
#define POLL_SECONDS 40e-6

/* Asks a running thread to stop. Of a sleeping thread, it notes since when it has slept. */
static void look_at(struct traced_threads *threads, struct traced_thread *thread)
{
    bool is_running = tracee_is_running(&thread->tracee);
    if (!thread->interrupted)
        thread->was_asleep = !is_running;
    if (thread->repairs_for && call_repair_is_active(&thread->repair))
        wall_keep(&threads->wall, thread->tracee.pid, thread->repairs_for, !is_running);
    else
        thread->repairs_for = 0;
    if (is_running) {
        thread->asleep_since = 0;
        if (threads->watching.watcher)
            return;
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

/* Lists the Haskell threads of each process that no stop is going to deal with. */
static void look_at_sleeping_processes(struct traced_threads *threads)
{
    for (size_t i = 0; i < threads->items.count; i++) {
        struct traced_thread *thread = &threads->items.items[i];
        if (!thread->sampled || thread->tracee.tid != thread->tracee.pid)
            continue;
        if (!is_giving_a_sample(threads, thread->tracee.pid))
            wall_list(&threads->wall, &thread->tracee);
        sleepers_stop(threads, thread);
    }
}

void tick_begin(struct traced_threads *threads, double due)
{
    threads->tick_due = due;
    threads->tick_woke = clock_seconds();
    wall_advance(&threads->wall, due);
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
    watching_tick(&threads->watching);
    serve_imminent_stops(threads);
    if (threads->plan->on_wall)
        look_at_sleeping_processes(threads);
}
