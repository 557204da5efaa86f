#include "sampling/ptrace/remote.h"

bool remote_read(struct remote *remote, uint64_t address, void *bytes, size_t size)
{
    if (remote->pages)
        return page_cache_read(remote->pages, remote->tracee, address, bytes, size);
    if (size > sizeof remote->cached)
        return tracee_read_all(remote->tracee, address, bytes, size);
    uint64_t offset = address - remote->cached_address;
    if (offset > remote->cached_length || size > remote->cached_length - offset) {
        offset = 0;
        remote->cached_address = address;
        remote->cached_length =
            tracee_read(remote->tracee, address, remote->cached, sizeof remote->cached);
    }
    memcpy(bytes, remote->cached + offset, size);
    return size <= remote->cached_length;
}

static bool read_memory(void *remote, uint64_t address, void *bytes, size_t size)
{
    return remote_read(remote, address, bytes, size);
}

static bool is_code(void *data, uint64_t address)
{
    const struct remote *remote = data;
    return process_mapping_at(remote->process, address) != NULL;
}

/* The process drops its cache whenever its mappings change. */
static void take_cache(struct remote *remote)
{
    struct haskell_runtime *runtime = &remote->process->runtime;
    if (!runtime->cache)
        runtime->cache = xcalloc(1, sizeof *runtime->cache);
    remote->memory.cache = runtime->cache;
}

void remote_init(struct remote *remote, struct processes *processes, const struct tracee *tracee)
{
    struct process *process = processes_get(processes, (uint32_t)tracee->pid);
    *remote = (struct remote){
        .tracee = tracee,
        .processes = processes,
        .process = process,
        .memory = {.layout = process->runtime.layout,
                   .read = read_memory,
                   .is_code = is_code,
                   .data = remote},
    };
    take_cache(remote);
}

bool remote_refresh(struct remote *remote)
{
    bool changed =
        process_refresh(remote->processes, remote->process, (uint32_t)remote->tracee->tid);
    take_cache(remote);
    return changed;
}

struct location remote_locate(const struct remote *remote, uint64_t address)
{
    return process_locate(remote->processes, remote->process, address);
}

void remote_locate_frames(const struct remote *remote, const struct stg_stack *walked,
                          struct haskell_stack *stack)
{
    stack->end = walked->end;
    stack->cut = walked->end == STG_CAPPED ? stack->count + walked->cut : 0;
    stack->builder = walked->builder ? stack->count + walked->builder : 0;
    stack->thread_id = walked->thread_id;
    for (size_t i = 0; i < walked->count; i++)
        stack->frames[stack->count++] = remote_locate(remote, walked->frames[i]);
}
