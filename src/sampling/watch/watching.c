#include "sampling/watch/watching.h"

#include "ghc-perf/ghc/stg/storage.h"

/* A process that shows no runtime is searched ever less often, down to once in this many ticks. */
enum { LONGEST_SEARCH_GAP = WATCHER_TICKS };

struct watching_process {
    struct watched_process watched;
    bool is_found; /* Until it is, the first watchpoint is ours, and waits for the runtime. */
    unsigned searches, ticks_to_search;
};

static struct watching_process *find_process(const struct watching *watching, pid_t pid)
{
    for (size_t i = 0; i < watching->processes.count; i++)
        if (watching->processes.items[i]->watched.pid == pid)
            return watching->processes.items[i];
    return NULL;
}

static struct watching_process *get_process(struct watching *watching, pid_t pid)
{
    struct watching_process *process = find_process(watching, pid);
    if (process)
        return process;
    process = xcalloc(1, sizeof *process);
    process->watched.pid = pid;
    ARRAY_PUSH(watching->processes, process);
    return process;
}

void watching_forget(struct watching *watching, pid_t pid)
{
    struct watching_process *process = find_process(watching, pid);
    for (size_t i = 0; i < watching->processes.count; i++)
        if (watching->processes.items[i] == process)
            watching->processes.items[i] = watching->processes.items[--watching->processes.count];
    if (process && process->is_found && watching->watcher->ops->lost)
        watching->watcher->ops->lost(watching->watcher, &process->watched);
    free(process);
}

/* Gives THREAD the watchpoints of its process. It gets their periods too if WITH_PERIODS is set. */
static void update_thread(struct watching *watching, struct traced_thread *thread, bool is_stopped,
                          bool with_periods)
{
    const struct watching_process *process = find_process(watching, thread->tracee.pid);
    for (size_t slot = 0; slot < WATCHPOINTS; slot++) {
        struct watchpoint wanted = process ? process->watched.points[slot] : (struct watchpoint){0};
        struct watchpoint own = thread->watchpoints.points[slot];
        bool has_moved = wanted.address != own.address;
        if (!has_moved && (!with_periods || !wanted.address || wanted.period == own.period))
            continue;
        if (is_stopped || !has_moved || watching->method == WATCH_BY_PERF)
            watchpoints_set(&thread->watchpoints, watching->method, thread->tracee.tid, slot,
                            wanted);
        else if (!thread->interrupted)
            traced_thread_interrupt(thread);
    }
}

/* Updates all threads of the process but STOPPED, which may be NULL. */
static void update_others(struct watching *watching, struct watched_process *process,
                          const struct traced_thread *stopped)
{
    for (size_t i = 0; i < watching->threads->count; i++) {
        struct traced_thread *thread = &watching->threads->items[i];
        if (thread != stopped && thread->sampled && thread->tracee.pid == process->pid)
            update_thread(watching, thread, false, process->resets_periods);
    }
    process->resets_periods = false;
}

static struct watch_visit begin_visit(struct watching *watching, struct watching_process *process,
                                      const struct traced_thread *thread, struct remote *remote)
{
    if (!watching->pages)
        watching->pages = xcalloc(1, sizeof *watching->pages);
    page_cache_clear(watching->pages);
    remote_init(remote, watching->capturer->processes, &thread->tracee);
    remote->pages = watching->pages;
    return (struct watch_visit){&process->watched, &thread->tracee, &remote->memory};
}

static struct watchpoint watch_word(uint64_t address)
{
    return (struct watchpoint){.address = address, .period = 1};
}

/* A runtime that is starting sets up its generations first, and makes its first thread later. */
static void seek_runtime(struct watching *watching, struct watching_process *process,
                         const struct traced_thread *thread, bool is_at_hit)
{
    struct watched_process *watched = &process->watched;
    struct remote remote;
    struct watch_visit visit = begin_visit(watching, process, thread, &remote);
    remote_refresh(&remote);
    if (!watched->youngest)
        watched->youngest = capturer_find_generations(watching->capturer, &remote);
    if (!watched->youngest)
        return;
    watched->points[0] = watch_word(watched->youngest + offsetof(struct stg_generation, threads));
    watched->base = stg_any_capability(&remote.memory, watched->youngest);
    if (!watched->base)
        return;
    watched->points[0] = (struct watchpoint){0};
    watched->is_from_start = is_at_hit;
    process->is_found = true;
    watching->found_any = true;
    watching->watcher->ops->found(watching->watcher, &visit);
}

void watching_at_exec(struct watching *watching, struct traced_thread *thread)
{
    if (!watching->watcher || watching->recorder->paused)
        return;
    uint64_t first_block = STG_USUAL_HEAP + (uint64_t)STG_FIRST_BLOCK * STG_BLOCK_SIZE;
    get_process(watching, thread->tracee.pid)->watched.points[0] =
        watch_word(stg_descriptor_of(first_block) + offsetof(struct stg_block, generation));
}

bool watching_at_signal(struct watching *watching, struct traced_thread *thread, int signal)
{
    struct watchpoint_hit hit;
    if (!watchpoints_take_signal(&thread->watchpoints, watching->method, thread->tracee.tid, signal,
                                 &hit))
        return false;
    struct watching_process *process = find_process(watching, thread->tracee.pid);
    if (!process || !hit.count)
        return true;
    struct watchpoint *point = &process->watched.points[hit.slot];
    if (point->address != thread->watchpoints.points[hit.slot].address)
        return true;
    if (process->is_found) {
        struct remote remote;
        struct watch_visit visit = begin_visit(watching, process, thread, &remote);
        watching->watcher->ops->hit(watching->watcher, &visit, hit);
    } else {
        seek_runtime(watching, process, thread, true);
    }
    if (point->address == thread->watchpoints.points[hit.slot].address)
        watchpoints_set(&thread->watchpoints, watching->method, thread->tracee.tid, hit.slot,
                        *point);
    update_others(watching, &process->watched, thread);
    return true;
}

void watching_before_resuming(struct watching *watching, struct traced_thread *thread)
{
    if (!watching->watcher)
        return;
    update_thread(watching, thread, true, false);
    thread->owes_signal =
        watching->recorder->paused && watchpoints_owe_signal(watching->method, thread->tracee.tid);
}

static bool leads_process(const struct traced_thread *thread)
{
    return thread->sampled && thread->tracee.tid == thread->tracee.pid;
}

static void tick_process(struct watching *watching, const struct traced_thread *leader)
{
    struct watching_process *process = get_process(watching, leader->tracee.pid);
    if (process->is_found) {
        struct remote remote;
        struct watch_visit visit = begin_visit(watching, process, leader, &remote);
        watching->watcher->ops->tick(watching->watcher, &visit);
    } else if (process->ticks_to_search) {
        process->ticks_to_search--;
    } else {
        seek_runtime(watching, process, leader, false);
        if (process->searches < LONGEST_SEARCH_GAP)
            process->searches++;
        process->ticks_to_search = process->searches;
    }
    update_others(watching, &process->watched, NULL);
}

void watching_tick(struct watching *watching)
{
    for (size_t i = 0; watching->watcher && i < watching->threads->count; i++)
        if (leads_process(&watching->threads->items[i]))
            tick_process(watching, &watching->threads->items[i]);
}

bool watching_wind_up(struct watching *watching)
{
    bool is_ready = true;
    if (!watching->watcher || !watching->watcher->ops->wind_up)
        return true;
    for (size_t i = 0; i < watching->threads->count; i++) {
        const struct traced_thread *thread = &watching->threads->items[i];
        struct watching_process *process = find_process(watching, thread->tracee.pid);
        if (!leads_process(thread) || !process || !process->is_found)
            continue;
        struct remote remote;
        struct watch_visit visit = begin_visit(watching, process, thread, &remote);
        if (!watching->watcher->ops->wind_up(watching->watcher, &visit))
            is_ready = false;
    }
    return is_ready;
}

void watching_stop(struct watching *watching)
{
    while (watching->processes.count)
        watching_forget(watching, watching->processes.items[0]->watched.pid);
    for (size_t i = 0; watching->watcher && i < watching->threads->count; i++)
        update_thread(watching, &watching->threads->items[i], false, false);
}

bool watching_needs_tracer(const struct watching *watching, const struct traced_thread *thread)
{
    for (size_t slot = 0; watching->method == WATCH_BY_PTRACE && slot < WATCHPOINTS; slot++)
        if (thread->sampled && thread->watchpoints.points[slot].address)
            return true;
    return thread->owes_signal;
}

void watching_forget_thread(struct watching *watching, struct traced_thread *thread)
{
    watchpoints_close(&thread->watchpoints);
    watching->could_not_open = watching->could_not_open || thread->watchpoints.could_not_open;
    watching->was_deaf = watching->was_deaf || thread->watchpoints.was_deaf;
}

void watching_warn(struct watching *watching, const struct warner *warner)
{
    for (size_t i = 0; i < watching->threads->count; i++)
        watching_forget_thread(watching, &watching->threads->items[i]);
    if (watching->could_not_open)
        warner_say(warner,
                   "some threads could not be watched, so what they did is missing; raise "
                   "the limit of open files (ulimit -n), and run no debugger or other watcher");
    if (watching->was_deaf)
        warner_say(warner,
                   "the program blocks SIGURG, with which a watchpoint stops it, so what it "
                   "did meanwhile is missing");
}
