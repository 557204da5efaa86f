#include "ghc-perf/symbols/process.h"

#include <libunwind.h>

#include "ghc-perf/linux/proc_exe.h"
#include "ghc-perf/linux/proc_maps.h"

static void drop_unwind_cache(struct process *process)
{
    if (process->unwind_cache)
        unw_destroy_addr_space(TAKE(process->unwind_cache));
}

static void forget_mappings(struct process *process)
{
    drop_unwind_cache(process);
    process->mappings.count = 0;
    free(TAKE(process->runtime.cache));
}

static void remove_process(struct processes *processes, size_t index)
{
    struct process *process = processes->live.items[index];
    forget_mappings(process);
    free(process->mappings.items);
    free(process->runtime.bases.items);
    free(process);
    processes->live.items[index] = processes->live.items[--processes->live.count];
}

void processes_deinit(struct processes *processes)
{
    while (processes->live.count)
        remove_process(processes, 0);
    free(processes->live.items);
    objects_deinit(&processes->objects);
}

struct process *processes_get(struct processes *processes, uint32_t pid)
{
    for (size_t i = processes->live.count; i-- > 0;)
        if (processes->live.items[i]->pid == pid)
            return processes->live.items[i];
    struct process *process = xcalloc(1, sizeof *process);
    *process = (struct process){.pid = pid, .threads = 1};
    ARRAY_PUSH(processes->live, process);
    return process;
}

void processes_map(struct processes *processes, struct mapping mapping, struct mapped_file file)
{
    struct process *process = processes_get(processes, file.pid);
    size_t kept = 0;
    for (size_t i = 0; i < process->mappings.count; i++) {
        struct mapping old = process->mappings.items[i];
        bool overlaps = old.start < mapping.end && mapping.start < old.end;
        bool is_hidden = old.start >= mapping.start && old.end <= mapping.end;
        if (overlaps)
            drop_unwind_cache(process);
        if (!is_hidden)
            process->mappings.items[kept++] = old;
    }
    process->mappings.count = kept;
    mapping.object = objects_find(&processes->objects, file);
    ARRAY_PUSH(process->mappings, mapping);
}

void processes_exec(struct processes *processes, uint32_t pid)
{
    struct process *process = processes_get(processes, pid);
    forget_mappings(process);
    process->threads = 1;
}

void processes_fork(struct processes *processes, uint32_t parent, uint32_t child)
{
    struct process *original = processes_get(processes, parent);
    if (parent == child) {
        original->threads++;
        return;
    }
    processes_exec(processes, child); /* An earlier process may have had the same id. */
    struct process *copy = processes_get(processes, child);
    for (size_t i = 0; i < original->mappings.count; i++)
        ARRAY_PUSH(copy->mappings, original->mappings.items[i]);
}

void processes_remove(struct processes *processes, uint32_t pid)
{
    for (size_t i = processes->live.count; i-- > 0;)
        if (processes->live.items[i]->pid == pid)
            remove_process(processes, i);
}

void processes_exit_thread(struct processes *processes, uint32_t pid)
{
    struct process *process = processes_get(processes, pid);
    process->threads--;
    if (!process->threads)
        processes_remove(processes, pid);
}

/* Maps those of the LINES that are of the file EXECUTABLE, or else all the others. */
static void map_lines(struct processes *processes, uint32_t pid, struct span lines,
                      const char *executable, bool of_executable)
{
    for (struct span line; span_line(&lines, &line);) {
        AUTO_FREE char *text = span_dup(line);
        struct proc_mapping listed;
        if (!proc_maps_parse(text, &listed) || equal(listed.path, executable) != of_executable)
            continue;
        struct mapping mapping = {
            .start = listed.start, .end = listed.end, .offset = listed.offset};
        struct mapped_file file = {.path = listed.path, .inode = listed.inode, .pid = pid};
        processes_map(processes, mapping, file);
    }
}

bool process_refresh(struct processes *processes, struct process *process, uint32_t tid)
{
    AUTO_STRBUF(lines);
    proc_maps_read((pid_t)tid, "x", &lines);
    struct span rest = strbuf_span(&lines);
    uint32_t hash = span_hash(rest);
    if (!lines.length || hash == process->mappings_hash)
        return false;
    process->mappings_hash = hash;
    forget_mappings(process);
    /* /proc lists by address, and a library may lie below the executable, which must be first. */
    AUTO_FREE char *executable = proc_exe_path((pid_t)tid);
    map_lines(processes, process->pid, rest, executable, true);
    map_lines(processes, process->pid, rest, executable, false);
    return true;
}

const struct mapping *process_mapping_at(const struct process *process, uint64_t address)
{
    for (size_t i = process->mappings.count; i-- > 0;)
        if (address >= process->mappings.items[i].start && address < process->mappings.items[i].end)
            return &process->mappings.items[i];
    return NULL;
}

struct location process_locate(struct processes *processes, const struct process *process,
                               uint64_t address)
{
    const struct mapping *mapping = process_mapping_at(process, address);
    if (!mapping)
        return (struct location){.object = NOT_INTERNED};
    struct location location = {.object = mapping->object};
    struct object *object = processes->objects.items.items[mapping->object];
    object_load(object);
    uint64_t offset = address - mapping->start + mapping->offset;
    location.readable = object_address_of(object, offset, &location.address);
    return location;
}

bool process_is_haskell(struct processes *processes, const struct process *process)
{
    for (size_t i = 0; i < process->mappings.count; i++) {
        struct object *object = processes->objects.items.items[process->mappings.items[i].object];
        /* A library's name tells, but the executable, which is mapped first, must be read. */
        if (i == 0)
            object_load(object);
        if (object->has_haskell)
            return true;
    }
    return false;
}
