#include "sampling/ptrace/sleepers.h"

/* Returns the thread's ID as its own process knows it, which differs in a PID namespace. */
static pid_t own_tid_of(struct traced_thread *thread)
{
    if (!thread->own_tid) {
        AUTO_FREE char *nested_ids = thread_status_field(thread->tracee.tid, "NSpid");
        const char *innermost = strrchr(or_empty(nested_ids), '\t');
        thread->own_tid = innermost ? (pid_t)strtol(innermost, NULL, 10) : thread->tracee.tid;
    }
    return thread->own_tid;
}

/* A pthread_t points at the C library's record of a thread, which holds the thread's ID. */
static struct traced_thread *find_os_thread(struct traced_threads *threads,
                                            struct traced_thread *first, uint64_t os_thread)
{
    static const unsigned offsets_of_id[] = {0x2d0, 0x30}; /* In glibc and in musl, on x86-64. */
    if (!os_thread)
        return first;
    for (size_t i = 0; i < COUNT_OF(offsets_of_id); i++) {
        pid_t id = 0;
        tracee_read_all(&first->tracee, os_thread + offsets_of_id[i], &id, sizeof id);
        for (size_t j = 0; j < threads->items.count; j++) {
            struct traced_thread *thread = &threads->items.items[j];
            if (thread->tracee.pid == first->tracee.pid && own_tid_of(thread) == id)
                return thread;
        }
    }
    return NULL;
}

/* We cannot know how much is left of a time-out that was already running when we attached. */
static bool would_wait_longer(const struct traced_thread *thread)
{
    bool has_run = tracee_cpu_use(&thread->tracee).timeslices != thread->first_timeslices;
    return !has_run && is_in_timed_call(&thread->tracee);
}

/*
 * A program that runs at a tick is held while its threads are listed, but one that sleeps may wake
 * meanwhile. To count it as running then would take time from every wait.
 */
static bool has_woken_since_tick(const struct traced_thread *thread)
{
    if (!thread->was_asleep)
        return false;
    bool has_run = tracee_cpu_use(&thread->tracee).timeslices != thread->seen_use.timeslices;
    return has_run || tracee_is_running(&thread->tracee);
}

void sleepers_stop(struct traced_threads *threads, struct traced_thread *first)
{
    const struct stg_thread *wanted;
    while ((wanted = wall_next_wanted(&threads->wall, first->tracee.pid))) {
        struct traced_thread *thread = find_os_thread(threads, first, wanted->os_thread);
        if (!thread || !thread->sampled || thread->interrupted ||
            call_repair_is_active(&thread->repair))
            continue;
        if (has_woken_since_tick(thread) &&
            wall_put_back_to_wait(&threads->wall, first->tracee.pid, wanted->id))
            continue;
        thread->was_asleep = !tracee_is_running(&thread->tracee);
        if (would_wait_longer(thread))
            wall_keep(&threads->wall, first->tracee.pid, wanted->id, true);
        else
            traced_thread_interrupt(thread);
    }
}
