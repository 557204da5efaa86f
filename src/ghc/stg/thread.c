#include "ghc/stg/thread.h"

#include "ghc-perf/base/compiler.h"

enum { MOST_CALLS = 1024, TASK_WORDS = 20, HEAP_OVERFLOW = 1 };

static uint64_t stack_of_thread(const struct stg_memory *memory, uint64_t pointer)
{
    const struct stg_layout *layout = &memory->layout;
    uint64_t thread;
    return pointer && stg_object(memory, pointer, &thread).type == layout->types.thread
               ? stg_word(memory, thread + layout->header + layout->at.thread_stack)
               : 0;
}

/* A task starts with its pthread_t or, in a runtime with only one, with its capability. */
static bool is_own_task(const struct stg_memory *memory, uint64_t task, uint64_t base,
                        uint64_t os_thread)
{
    uint64_t first = task ? stg_word(memory, task) : 0;
    return first && (first == os_thread || first == base - memory->layout.at.base_in_capability);
}

bool stg_holds_capability(const struct stg_memory *memory, uint64_t base, uint64_t os_thread)
{
    return is_own_task(memory, stg_word(memory, base + memory->layout.at.running_task), base,
                       os_thread);
}

uint64_t stg_running_stack(const struct stg_memory *memory, uint64_t base)
{
    return stack_of_thread(memory, stg_word(memory, base + memory->layout.at.current_thread));
}

/* A task's innermost call follows its capability, after locks whose size is the C library's. */
static uint64_t call_of_running_task(const struct stg_memory *memory, uint64_t base)
{
    const struct stg_offsets *at = &memory->layout.at;
    uint64_t words[TASK_WORDS];
    if (!memory->read(memory->data, stg_word(memory, base + at->running_task), words, sizeof words))
        return 0;
    for (size_t i = 0; i + 1 < COUNT_OF(words); i++)
        if (words[i] == base - at->base_in_capability)
            return words[i + 1];
    return 0;
}

/* The list has the latest call first. */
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

static uint64_t stack_of_call(const struct stg_memory *memory, uint64_t call)
{
    return call ? stack_of_thread(memory, stg_word(memory, call + memory->layout.at.call_thread))
                : 0;
}

uint64_t stg_calling_stack(const struct stg_memory *memory, uint64_t base, uint64_t os_thread)
{
    /* As a call begins and ends, it is not on the list. */
    uint64_t stack = stg_holds_capability(memory, base, os_thread)
                         ? stack_of_call(memory, call_of_running_task(memory, base))
                         : 0;
    return stack ? stack : stack_of_call(memory, suspended_call(memory, base, os_thread));
}

uint64_t stg_starved_stack(const struct stg_memory *memory, const uint64_t *bases, size_t count)
{
    const struct stg_offsets *at = &memory->layout.at;
    uint64_t base = 0;
    size_t candidates = 0;
    for (size_t i = 0; i < count; i++) {
        if (stg_word(memory, bases[i] + at->stop_reason) != HEAP_OVERFLOW)
            continue;
        base = bases[i];
        candidates += (uint32_t)stg_word(memory, base + at->run_queue_length) == 1 ? 1 : 2;
    }
    return candidates == 1 && !stg_word(memory, base + at->current_thread)
               ? stack_of_thread(memory, stg_word(memory, base + at->run_queue))
               : 0;
}
