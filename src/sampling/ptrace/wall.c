#include "sampling/ptrace/wall.h"

#include "ghc-perf/base/sorted.h"
#include "ghc-perf/base/system/clock.h"
#include "sampling/ptrace/wall_time.h"

/* A server may start a thread for each request, so only this many get a name of their own. */
enum { MOST_THREAD_NAMES = 200 };
/* A thread is unlikely to have just left a wait that was last seen more listings ago than this. */
enum { OLDEST_LIKELY_WAIT = 8 };
/* A program is unlikely to wake in the time that it takes to read this many threads. */
enum { MOST_LIVELY_THREADS = 32 };

static struct wall_process *find_process(struct wall *wall, pid_t pid)
{
    for (size_t i = 0; i < wall->processes.count; i++)
        if (wall->processes.items[i].pid == pid)
            return &wall->processes.items[i];
    return NULL;
}

static struct wall_thread *find_thread(struct wall_process *process, uint64_t id)
{
    struct wall_thread *threads = process->threads.items;
    return find_by_first_field(threads, process->threads.count, sizeof *threads, id);
}

static struct wall_thread *find_thread_of(struct wall *wall, pid_t pid, uint64_t id)
{
    struct wall_process *process = find_process(wall, pid);
    return process ? find_thread(process, id) : NULL;
}

static void release_threads(struct wall_process *process)
{
    for (size_t i = 0; i < process->threads.count; i++) {
        strbuf_deinit(&process->threads.items[i].sample);
        strbuf_deinit(&process->threads.items[i].last_wait);
    }
    free(process->threads.items);
}

void wall_forget(struct wall *wall, pid_t pid)
{
    struct wall_process *process = find_process(wall, pid);
    if (!process)
        return;
    wall_record_rest(wall, process);
    release_threads(process);
    free(process->listed.items);
    *process = wall->processes.items[--wall->processes.count];
}

static uint32_t name_thread(struct recorder *recorder, const struct wall_process *process,
                            const struct stg_thread *thread)
{
    bool is_main = thread->id == process->main_id;
    AUTO_STRBUF(name);
    if (is_main)
        strbuf_puts(&name, "[main thread");
    else
        strbuf_printf(&name, "[thread %ju", (uintmax_t)thread->id);
    if (process->number > 1)
        strbuf_printf(&name, " of process %u", process->number);
    if (*thread->label && !is_main)
        strbuf_printf(&name, ": %s", thread->label);
    strbuf_putc(&name, ']');
    struct interner *names = &recorder->thread_names;
    if (names->entries.count >= MOST_THREAD_NAMES && !is_main && !interner_has(names, name.data))
        return interner_add(names, span_of("[other threads]"));
    return interner_add(names, strbuf_span(&name));
}

/* The stack of a thread that is running is left unknown. */
static void take_stack(const struct wall *wall, struct remote *remote,
                       const struct stg_thread *thread, struct wall_thread *seen)
{
    struct stack_sample sample;
    sample.native.count = 0;
    sample.native.end = END_NO_ENTRY;
    stack_sample_complete(&sample, remote->processes, remote->process, false);
    sample.haskell.link = LINK_ALONE;
    sample.thread = seen->name;
    sample.wait = seen->activity = thread->activity;
    if (!seen->is_running) {
        struct stg_stack walked;
        stg_walk_thread(&remote->memory, thread->address, wall->recorder->stg_frames, &walked);
        remote_locate_frames(remote, &walked, &sample.haskell);
    }
    stack_sample_pack(&seen->sample, &sample);
}

static bool is_wait(enum activity activity)
{
    return activity != ACTIVITY_MUTATOR && activity != ACTIVITY_READY;
}

/* BEFORE is the same thread at the last listing. It still has its sample, unless SEEN took that. */
static void take_last_wait(struct wall_thread *before, struct wall_thread *seen)
{
    bool is_newer = before->sample.length && is_wait(before->activity);
    struct strbuf *last_wait = is_newer ? &before->sample : &before->last_wait;
    seen->last_wait = *last_wait;
    *last_wait = (struct strbuf){0};
    seen->last_wait_age = is_newer ? 1 : before->last_wait_age + 1;
}

static struct wall_thread see_thread(struct wall *wall, struct remote *remote,
                                     struct wall_process *process, const struct stg_thread *thread)
{
    struct wall_thread *before = find_thread(process, thread->id);
    struct wall_thread seen = {.id = thread->id};
    if (thread->is_manager)
        return seen;
    seen.is_running = thread->activity == ACTIVITY_MUTATOR;
    seen.is_wanted = seen.is_running;
    /* One that still runs keeps its last stack, in case its OS thread cannot be stopped now. */
    bool still_runs = before && before->is_running && seen.is_running;
    bool still_calls = before && before->is_kept && thread->activity == ACTIVITY_ON_FOREIGN;
    if (still_runs || still_calls || (before && thread->is_unchanged)) {
        seen.name = before->name;
        seen.activity = before->activity;
        seen.sample = before->sample;
        before->sample = (struct strbuf){0};
    } else {
        seen.name = name_thread(wall->recorder, process, thread);
        take_stack(wall, remote, thread, &seen);
    }
    if (before)
        take_last_wait(before, &seen);
    /* A listing cannot tell one safe call from the next, so two in a row are taken for the same. */
    bool stays_in_call = before && before->activity == ACTIVITY_ON_FOREIGN &&
                         thread->activity == ACTIVITY_ON_FOREIGN;
    if (before && (thread->is_unchanged || stays_in_call))
        seen.quiet_listings = before->quiet_listings + 1;
    return seen;
}

/* The threaded runtime's first thread is not the main one. It only starts the managers. */
static void learn_main_thread(struct wall_process *process)
{
    const struct stg_threads *listed = &process->listed;
    if (process->main_id > 1)
        return;
    for (size_t i = listed->count; i-- > 0;)
        if (listed->items[i].is_bound)
            process->main_id = listed->items[i].id;
}

/* Returns the least number that no running process has. */
static unsigned free_process_number(const struct wall *wall)
{
    for (unsigned number = 1;; number++) {
        bool is_taken = false;
        for (size_t i = 0; i < wall->processes.count; i++)
            is_taken = is_taken || wall->processes.items[i].number == number;
        if (!is_taken)
            return number;
    }
}

/* Returns whether the process's threads can be looked for. The first time, this reads its files. */
static bool find_heap(struct wall *wall, struct remote *remote, struct wall_process *process)
{
    if (!process->generations)
        process->generations = capturer_find_generations(wall->capturer, remote);
    return process->generations != 0;
}

/*
 * A sleeping program is not held, and may wake while a long list is read. The threads that ran of
 * late are likeliest to, so their pages are pinned first. They are seen as they were at the tick.
 */
static void read_lively_threads(const struct remote *remote, const struct wall_process *process)
{
    size_t count = 0;
    for (size_t i = 0; i < process->threads.count && count < MOST_LIVELY_THREADS; i++) {
        if (process->threads.items[i].quiet_listings > OLDEST_LIKELY_WAIT)
            continue;
        stg_read_ahead(&remote->memory, &process->listed.items[i]);
        count++;
    }
    page_cache_pin(remote->pages);
}

/* If the threads cannot be listed now, they are taken to be as they were. */
static void list_threads(struct wall *wall, struct remote *remote, struct wall_process *process)
{
    if (!process->number)
        process->number = free_process_number(wall);
    if (!wall->pages)
        wall->pages = xcalloc(1, sizeof *wall->pages);
    page_cache_clear(wall->pages);
    remote->pages = wall->pages;
    if (process->threads.count > MOST_LIVELY_THREADS)
        read_lively_threads(remote, process);
    /* The runtime may be in a library that was loaded since we last looked. */
    if (!stg_list_threads(&remote->memory, process->generations, &process->listed) &&
        !(remote_refresh(remote) &&
          stg_list_threads(&remote->memory, process->generations, &process->listed)))
        return;
    learn_main_thread(process);
    struct wall_process before = *process;
    process->threads.items = NULL;
    process->threads.count = process->threads.capacity = 0;
    for (size_t i = 0; i < process->listed.count; i++)
        ARRAY_PUSH(process->threads, see_thread(wall, remote, &before, &process->listed.items[i]));
    release_threads(&before);
}

void wall_list(struct wall *wall, const struct tracee *tracee)
{
    if (!find_process(wall, tracee->pid))
        ARRAY_PUSH(wall->processes,
                   (struct wall_process){.pid = tracee->pid, .ticked_at = clock_seconds()});
    struct wall_process *process = find_process(wall, tracee->pid);
    if (process->is_listed)
        return;
    process->is_listed = true;
    capturer_prepare(wall->capturer, tracee);
    struct remote remote;
    remote_init(&remote, wall->capturer->processes, tracee);
    if (!find_heap(wall, &remote, process))
        return;
    double start = clock_cpu_seconds();
    list_threads(wall, &remote, process);
    process->tick_cost = clock_cpu_seconds() - start;
}

const struct stg_thread *wall_next_wanted(struct wall *wall, pid_t pid)
{
    struct wall_process *process = find_process(wall, pid);
    for (size_t i = 0; process && i < process->threads.count; i++) {
        if (process->threads.items[i].is_wanted) {
            process->threads.items[i].is_wanted = false;
            return &process->listed.items[i];
        }
    }
    return NULL;
}

static void replace_sample(struct wall_thread *thread, struct stack_sample *sample, bool asleep)
{
    /* A listing takes every safe call for a wait, so what it says of one is not kept. */
    if (thread->is_running && is_wait(thread->activity)) {
        strbuf_deinit(&thread->last_wait);
        thread->last_wait = thread->sample;
        thread->last_wait_age = 0;
        thread->sample = (struct strbuf){0};
    }
    sample->thread = thread->name;
    sample->wait = thread->activity = asleep ? ACTIVITY_ON_FOREIGN : ACTIVITY_MUTATOR;
    strbuf_resize(&thread->sample, 0);
    stack_sample_pack(&thread->sample, sample);
}

void wall_keep(struct wall *wall, pid_t pid, uint64_t id, bool asleep)
{
    struct wall_thread *thread = find_thread_of(wall, pid, id);
    if (!thread || !thread->sample.length)
        return;
    struct stack_sample sample;
    stack_sample_unpack(strbuf_span(&thread->sample), &sample);
    replace_sample(thread, &sample, asleep);
    thread->is_kept = true;
}

bool wall_put_back_to_wait(struct wall *wall, pid_t pid, uint64_t id)
{
    struct wall_thread *thread = find_thread_of(wall, pid, id);
    if (!thread)
        return false;
    /* One that was last seen asleep in an unsafe call still has that sample. */
    if (is_wait(thread->activity))
        return true;
    if (!thread->last_wait.length || thread->last_wait_age > OLDEST_LIKELY_WAIT)
        return false;
    strbuf_resize(&thread->sample, 0);
    strbuf_add(&thread->sample, strbuf_span(&thread->last_wait));
    thread->is_running = false;
    return true;
}

uint64_t wall_sample(struct wall *wall, const struct tracee *tracee,
                     const struct user_regs_struct *registers, bool asleep)
{
    struct stack_sample sample;
    capture(wall->capturer, tracee, registers, &sample);
    wall_list(wall, tracee);
    struct wall_process *process = find_process(wall, tracee->pid);
    struct wall_thread *thread = find_thread(process, sample.haskell.thread_id);
    bool works_for_thread =
        sample.haskell.end != STG_FAILED && !(asleep && sample.haskell.link == LINK_TRIGGER);
    if (!thread || !thread->sample.length || !works_for_thread)
        return 0;
    replace_sample(thread, &sample, asleep);
    thread->is_wanted = false;
    /* What it was seen to do since the listing need not be what it does at the next. */
    process->listed.items[thread - process->threads.items].signature = 0;
    return thread->id;
}
