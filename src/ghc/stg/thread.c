#include "ghc/stg/thread.h"

#include "ghc-perf/base/compiler.h"

enum {
    MOST_CALLS = 1024,      /* No more of a capability's suspended calls are searched. */
    TASK_WORDS = 20,        /* A task's capability and its innermost call lie within these words. */
    TASK_CALL_TO_NEXT = 32, /* The bytes from a task's call to its link in a queue. */
    QUEUE_WORDS = 48,       /* The returning tasks' queue is this near to the suspended calls. */
    HEAP_OVERFLOW = 1,      /* The stop reason of a thread that ran out of heap. */
};

/* Returns the present address of the thread that POINTER points at, or 0 if it is no thread. */
static uint64_t thread_at(const struct stg_memory *memory, uint64_t pointer)
{
    uint64_t thread;
    if (!pointer || stg_object(memory, pointer, &thread).type != memory->layout.types.thread)
        return 0;
    return thread;
}

uint64_t stg_thread_field(const struct stg_memory *memory, uint64_t thread, unsigned offset)
{
    return thread ? stg_word(memory, thread + memory->layout.header + offset) : 0;
}

uint32_t stg_thread_id(const struct stg_memory *memory, uint64_t thread)
{
    return (uint32_t)stg_thread_field(memory, thread, memory->layout.at.thread_id);
}

uint64_t stg_base_of(const struct stg_memory *memory, uint64_t thread)
{
    const struct stg_offsets *at = &memory->layout.at;
    return stg_thread_field(memory, thread, at->thread_capability) + at->base_in_capability;
}

uint64_t stg_top_chunk(const struct stg_memory *memory, uint64_t thread)
{
    return stg_thread_field(memory, thread, memory->layout.at.thread_stack);
}

/*
 * Whether TASK is that of OS_THREAD. In the threaded runtime a task starts with its pthread_t. The
 * other runtime has only one OS thread, and there a task starts with its capability.
 */
static bool is_own_task(const struct stg_memory *memory, uint64_t task, uint64_t base,
                        uint64_t os_thread)
{
    uint64_t first_word = task ? stg_word(memory, task) : 0;
    uint64_t capability = base - memory->layout.at.base_in_capability;
    return first_word && (first_word == os_thread || first_word == capability);
}

bool stg_holds_capability(const struct stg_memory *memory, uint64_t base, uint64_t os_thread,
                          uint64_t *running)
{
    /* These two lie close together, so in this order they cost one read of the process. */
    uint64_t current = stg_word(memory, base + memory->layout.at.current_thread);
    uint64_t task = stg_word(memory, base + memory->layout.at.running_task);
    bool holds = is_own_task(memory, task, base, os_thread);
    if (running)
        *running = holds ? thread_at(memory, current) : 0;
    return holds;
}

uint64_t stg_capability_holder(const struct stg_memory *memory, uint64_t base)
{
    uint64_t first_word = stg_word(memory, stg_word(memory, base + memory->layout.at.running_task));
    return first_word == base - memory->layout.at.base_in_capability ? 0 : first_word;
}

uint64_t stg_running_thread(const struct stg_memory *memory, uint64_t base)
{
    return thread_at(memory, stg_word(memory, base + memory->layout.at.current_thread));
}

/*
 * Returns the address of the field that holds the innermost call of TASK, or 0 if that is no task
 * of the capability. The field follows the task's pointer to its capability. Locks whose size
 * depends on the C library come first, so the pointer is searched for.
 */
static uint64_t call_field_of(const struct stg_memory *memory, uint64_t base, uint64_t task)
{
    uint64_t words[TASK_WORDS];
    if (!memory->read(memory->data, task, words, sizeof words))
        return 0;
    for (size_t i = 0; i + 1 < COUNT_OF(words); i++)
        if (words[i] == base - memory->layout.at.base_in_capability)
            return task + (i + 1) * sizeof *words;
    return 0;
}

static uint64_t call_of_running_task(const struct stg_memory *memory, uint64_t base)
{
    uint64_t task = stg_word(memory, base + memory->layout.at.running_task);
    uint64_t field = call_field_of(memory, base, task);
    return field ? stg_word(memory, field) : 0;
}

/* Returns the latest of OS_THREAD's suspended calls, which is the first on the list, or 0. */
static uint64_t suspended_call(const struct stg_memory *memory, uint64_t base, uint64_t os_thread)
{
    const struct stg_offsets *at = &memory->layout.at;
    uint64_t call = stg_word(memory, base + at->suspended_calls);
    for (size_t i = 0; call && i < MOST_CALLS; i++) {
        uint64_t next = stg_word(memory, call + at->call_next);
        if (is_own_task(memory, stg_word(memory, call + at->call_task), base, os_thread))
            return call;
        call = next;
    }
    return 0;
}

static uint64_t thread_of_call(const struct stg_memory *memory, uint64_t call)
{
    if (!call)
        return 0;
    return thread_at(memory, stg_word(memory, call + memory->layout.at.call_thread));
}

uint64_t stg_calling_thread(const struct stg_memory *memory, uint64_t base, uint64_t os_thread)
{
    /* While a call begins or ends, its task holds the capability, and it is not on the list. */
    if (stg_holds_capability(memory, base, os_thread, NULL)) {
        uint64_t thread = thread_of_call(memory, call_of_running_task(memory, base));
        if (thread)
            return thread;
    }
    return thread_of_call(memory, suspended_call(memory, base, os_thread));
}

/* Whether THREAD has a call in the queue of COUNT tasks that starts with TASK. */
static bool is_in_queue(const struct stg_memory *memory, uint64_t base, uint64_t task,
                        uint32_t count, uint64_t thread)
{
    for (uint32_t i = 0; i < count; i++) {
        uint64_t field = call_field_of(memory, base, task);
        if (!field)
            return false;
        if (thread_of_call(memory, stg_word(memory, field)) == thread)
            return true;
        task = stg_word(memory, field + TASK_CALL_TO_NEXT);
    }
    return false;
}

/*
 * The queue is a first task, a last task and a count. Its place in the capability depends on the
 * version and on the size of a lock, so any three words of that shape are tried.
 */
bool stg_is_returning(const struct stg_memory *memory, uint64_t base, uint64_t thread)
{
    uint64_t words[QUEUE_WORDS];
    if (!memory->read(memory->data, base + memory->layout.at.suspended_calls, words, sizeof words))
        return false;
    for (size_t i = 0; i + 2 < COUNT_OF(words); i++) {
        uint32_t count = (uint32_t)words[i + 2];
        bool is_queue = words[i] && words[i + 1] && count && count <= MOST_CALLS &&
                        (count == 1) == (words[i] == words[i + 1]);
        if (is_queue && call_field_of(memory, base, words[i + 1]) &&
            is_in_queue(memory, base, words[i], count, thread))
            return true;
    }
    return false;
}

/*
 * The scheduler puts a thread that ran out of heap back on its capability's run queue. It is known
 * for certain only if just one capability stopped for that reason, and has just one thread queued.
 */
uint64_t stg_triggering_thread(const struct stg_memory *memory, const uint64_t *bases, size_t count)
{
    const struct stg_offsets *at = &memory->layout.at;
    uint64_t base = 0;
    size_t out_of_heap = 0;
    for (size_t i = 0; i < count; i++) {
        if (stg_word(memory, bases[i] + at->stop_reason) == HEAP_OVERFLOW) {
            base = bases[i];
            out_of_heap++;
        }
    }
    if (out_of_heap != 1)
        return 0;
    uint32_t queued = (uint32_t)stg_word(memory, base + at->run_queue_length);
    if (queued != 1 || stg_word(memory, base + at->current_thread))
        return 0;
    return thread_at(memory, stg_word(memory, base + at->run_queue));
}
