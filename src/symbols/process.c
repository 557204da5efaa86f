#include "ghc-perf/symbols/process.h"

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/symbols/unwind.h"

static void forget_mappings(struct process *process)
{
    unwind_cache_drop(process);
    process->mappings.count = 0;
    free(TAKE(process->runtime.infos));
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
        if (old.start < mapping.end && mapping.start < old.end)
            unwind_cache_drop(process);
        if (old.start < mapping.start || old.end > mapping.end)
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
    struct process *old = processes_get(processes, parent);
    if (parent == child) {
        old->threads++;
        return;
    }
    processes_exec(processes, child);
    struct process *new = processes_get(processes, child);
    for (size_t i = 0; i < old->mappings.count; i++)
        ARRAY_PUSH(new->mappings, old->mappings.items[i]);
}

void processes_remove(struct processes *processes, uint32_t pid)
{
    for (size_t i = processes->live.count; i-- > 0;)
        if (processes->live.items[i]->pid == pid)
            remove_process(processes, i);
}

void processes_exit_thread(struct processes *processes, uint32_t pid)
{
    if (!--processes_get(processes, pid)->threads)
        processes_remove(processes, pid);
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static void adopt_line(struct processes *processes, uint32_t pid, struct span line)
{
    AUTO_FREE char *text = span_dup(line);
    char *at = text;
    struct mapping mapping = {.start = strtoull(at, &at, 16)};
    mapping.end = *at ? strtoull(at + 1, &at, 16) : 0;
    if (strlen(at) < 6)
        return;
    mapping.offset = strtoull(at + 5, &at, 16);
    at = *at ? strchr(at + 1, ' ') : NULL;
    if (!at)
        return;
    uint64_t inode = strtoull(at, &at, 10);
    processes_map(processes, mapping, (struct mapped_file){at + strspn(at, " "), inode, pid});
}

bool process_refresh(struct processes *processes, struct process *process, uint32_t tid)
{
    AUTO_FREE char *path = xasprintf("/proc/%u/maps", tid);
    AUTO_STRBUF(text);
    AUTO_STRBUF(code);
    struct span line;
    failed(file_read(path, &text));
    for (struct span rest = strbuf_span(&text); span_split(&rest, "\n", &line);) {
        const char *permissions = span_find(line, " ");
        if (permissions && permissions + 3 < span_end(line) && permissions[3] == 'x')
            strbuf_printf(&code, "%.*s\n", SPAN_ARG(line));
    }
    if (!code.length || span_hash(strbuf_span(&code)) == process->listing)
        return false;
    process->listing = span_hash(strbuf_span(&code));
    forget_mappings(process);
    for (struct span rest = strbuf_span(&code); span_line(&rest, &line);)
        adopt_line(processes, process->pid, line);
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
        return (struct location){NOT_INTERNED};
    struct location location = {mapping->object};
    struct object *object = processes->objects.items.items[mapping->object];
    object_load(object);
    location.readable =
        object_address_of(object, address - mapping->start + mapping->offset, &location.address);
    return location;
}

bool process_is_haskell(struct processes *processes, const struct process *process)
{
    for (size_t i = 0; i < process->mappings.count; i++) {
        struct object *object = processes->objects.items.items[process->mappings.items[i].object];
        if (i == 0)
            object_load(object); /* the executable */
        if (object->has_haskell)
            return true;
    }
    return false;
}
