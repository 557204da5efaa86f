#include "sampling/ptrace/wall.h"

#include "ghc-perf/base/sorted.h"
#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/linux/proc_maps.h"

/* A server may start a thread for each request, so only this many get a name of their own. */
enum { MOST_THREAD_NAMES = 200 };

static struct wall_process *find_process(struct wall *wall, pid_t pid)
{
    for (size_t i = 0; i < wall->processes.count; i++)
        if (wall->processes.items[i].pid == pid)
            return &wall->processes.items[i];
    return NULL;
}

static struct wall_thread *find_thread(struct wall_process *process, uint32_t id)
{
    struct wall_thread *threads = process->threads.items;
    size_t count = count_up_to(threads, process->threads.count, sizeof *threads, id);
    return count && threads[count - 1].id == id ? &threads[count - 1] : NULL;
}

static void release_threads(struct wall_process *process)
{
    for (size_t i = 0; i < process->threads.count; i++)
        strbuf_deinit(&process->threads.items[i].sample);
    free(process->threads.items);
}

static void record_process(struct wall *wall, struct wall_process *process)
{
    double elapsed = clock_seconds() - process->seen_at;
    process->seen_at += elapsed;
    if (wall->recorder->paused)
        return;
    if (process->is_listed && process->threads.count)
        recorder_note(wall->recorder, QUALITY_SAMPLES, 1);
    for (size_t i = 0; i < process->threads.count; i++)
        if (!process->threads.items[i].is_manager)
            recorder_defer(wall->recorder, strbuf_span(&process->threads.items[i].sample), elapsed);
}

void wall_advance(struct wall *wall)
{
    for (size_t i = 0; i < wall->processes.count; i++) {
        record_process(wall, &wall->processes.items[i]);
        wall->processes.items[i].is_listed = false;
    }
    wall->cost = 0;
}

void wall_forget(struct wall *wall, pid_t pid)
{
    struct wall_process *process = find_process(wall, pid);
    if (!process)
        return;
    record_process(wall, process);
    release_threads(process);
    *process = wall->processes.items[--wall->processes.count];
}

/* Returns the first of the process's files that has Haskell code, or NULL. */
static const struct object *haskell_object_of(struct remote *remote)
{
    const struct process *process = remote->process;
    if (!process_is_haskell(remote->processes, process))
        return NULL;
    for (size_t i = 0; i < process->mappings.count; i++) {
        struct object *object =
            remote->processes->objects.items.items[process->mappings.items[i].object];
        if (object->has_haskell) {
            object_load(object);
            return object;
        }
    }
    return NULL;
}

static uint64_t find_generations(const struct remote *remote)
{
    AUTO_STRBUF(lines);
    proc_maps_read(remote->tracee->tid, "w", &lines);
    struct span rest = strbuf_span(&lines);
    struct span line;
    uint64_t found = 0;
    while (!found && span_line(&rest, &line)) {
        AUTO_FREE char *text = span_dup(line);
        struct proc_mapping mapping;
        if (proc_maps_parse(text, &mapping) && !mapping.inode)
            found = stg_find_generations(&remote->memory, mapping.start, mapping.end);
    }
    return found;
}

static uint32_t name_thread(struct recorder *recorder, const struct stg_thread *thread,
                            uint32_t main_id)
{
    AUTO_STRBUF(name);
    if (thread->id == main_id)
        strbuf_puts(&name, "[main thread]");
    else if (*thread->label)
        strbuf_printf(&name, "[thread %u: %s]", thread->id, thread->label);
    else
        strbuf_printf(&name, "[thread %u]", thread->id);
    struct interner *names = &recorder->thread_names;
    if (names->entries.count >= MOST_THREAD_NAMES && thread->id != main_id &&
        !interner_has(names, name.data))
        return interner_add(names, span_of("[other threads]"));
    return interner_add(names, strbuf_span(&name));
}

static struct wall_thread see_thread(struct wall *wall, struct remote *remote,
                                     struct wall_process *process, const struct stg_thread *thread)
{
    const struct wall_thread *before = find_thread(process, thread->id);
    struct wall_thread seen = {
        .id = thread->id,
        .is_manager = (before && before->is_manager) || stg_is_manager(thread, process->main_id),
        .is_running = thread->activity == ACTIVITY_MUTATOR,
    };
    if (seen.is_manager)
        return seen;
    seen.name = name_thread(wall->recorder, thread, process->main_id);
    struct stack_sample sample;
    sample.native.count = 0;
    sample.native.end = END_NO_ENTRY;
    stack_sample_complete(&sample, remote->processes, remote->process, false);
    sample.haskell.link = LINK_ALONE;
    sample.thread = seen.name;
    sample.wait = thread->activity;
    if (!seen.is_running) {
        struct stg_stack walked;
        stg_walk_thread(&remote->memory, thread->address, wall->recorder->stg_frames, &walked);
        remote_locate_frames(remote, &walked, &sample.haskell);
    }
    stack_sample_pack(&seen.sample, &sample);
    return seen;
}

/* The runtime makes a few brief calls of its own first, which end before it starts its managers. */
static void learn_main_thread(struct wall_process *process, const struct stg_threads *listed)
{
    for (size_t i = 0; process->main_id <= 1 && i < listed->count; i++)
        if (listed->items[i].is_bound)
            process->main_id = listed->items[i].id;
}

/* If the threads cannot be listed now, they are taken to be as they were. */
static void list_threads(struct wall *wall, struct remote *remote, struct wall_process *process)
{
    const struct object *object = haskell_object_of(remote);
    if (!object || !capturer_learn_layout(wall->capturer, remote, object))
        return;
    if (!process->generations)
        process->generations = find_generations(remote);
    if (!process->generations)
        return;
    /* The runtime may be in a library that was loaded since we last looked. */
    if (!stg_list_threads(&remote->memory, process->generations, &wall->listed) &&
        !(remote_refresh(remote) &&
          stg_list_threads(&remote->memory, process->generations, &wall->listed)))
        return;
    learn_main_thread(process, &wall->listed);
    struct wall_process now = *process;
    memset(&now.threads, 0, sizeof now.threads);
    for (size_t i = 0; i < wall->listed.count; i++)
        ARRAY_PUSH(now.threads, see_thread(wall, remote, process, &wall->listed.items[i]));
    release_threads(process);
    *process = now;
}

void wall_list(struct wall *wall, const struct tracee *tracee)
{
    if (!find_process(wall, tracee->pid))
        ARRAY_PUSH(wall->processes,
                   (struct wall_process){.pid = tracee->pid, .seen_at = clock_seconds()});
    struct wall_process *process = find_process(wall, tracee->pid);
    if (process->is_listed)
        return;
    process->is_listed = true;
    capturer_prepare(wall->capturer, tracee);
    struct remote remote;
    remote_init(&remote, wall->capturer->processes, tracee);
    double start = clock_cpu_seconds();
    bool was_found = process->generations != 0;
    list_threads(wall, &remote, process);
    /* The first look also reads the program's files, which says nothing about the later ones. */
    if (was_found)
        wall->cost += clock_cpu_seconds() - start;
}

size_t wall_count_running(struct wall *wall, pid_t pid)
{
    const struct wall_process *process = find_process(wall, pid);
    size_t count = 0;
    for (size_t i = 0; process && i < process->threads.count; i++)
        count += process->threads.items[i].is_running && !process->threads.items[i].is_manager;
    return count;
}

void wall_sample(struct wall *wall, const struct tracee *tracee,
                 const struct user_regs_struct *registers, bool asleep)
{
    struct stack_sample sample;
    capture(wall->capturer, tracee, registers, &sample);
    wall_list(wall, tracee);
    struct wall_thread *thread =
        find_thread(find_process(wall, tracee->pid), sample.haskell.thread_id);
    bool works_for_thread =
        sample.haskell.end != STG_FAILED && !(asleep && sample.haskell.link == LINK_TRIGGER);
    if (!thread || !works_for_thread)
        return;
    sample.thread = thread->name;
    if (asleep)
        sample.wait = ACTIVITY_ON_FOREIGN;
    thread->is_running = false;
    strbuf_resize(&thread->sample, 0);
    stack_sample_pack(&thread->sample, &sample);
}
