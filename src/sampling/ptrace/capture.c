#include "sampling/ptrace/capture.h"

#include "ghc-perf/ghc/stg/storage.h"
#include "ghc-perf/linux/arch.h"
#include "ghc-perf/linux/proc_maps.h"

enum {
    MOST_TRIED_RETURNS = 24,
    /* The size of a second, deeper copy of the stack. GMP keeps its temporary numbers there. */
    DEEP_COPY = 1 << 17,
    MOST_PREPARED_FILES = 8,
};

/* The thread that is being captured. */
struct stopped_thread {
    struct capturer *capturer;
    const struct user_regs_struct *registers;
    struct snapshot snapshot;
    struct remote remote;
};

void capturer_init(struct capturer *capturer, const struct sampling_plan *plan,
                   struct processes *processes)
{
    *capturer = (struct capturer){
        .plan = plan,
        .processes = processes,
        .stack_copy = xcalloc(1, DEEP_COPY),
    };
}

void capturer_prepare(struct capturer *capturer, const struct tracee *tracee)
{
    struct process *process = processes_get(capturer->processes, (uint32_t)tracee->pid);
    if (process->mappings.count ||
        !process_refresh(capturer->processes, process, (uint32_t)tracee->tid))
        return;
    for (size_t i = 0; i < process->mappings.count && i < MOST_PREPARED_FILES; i++)
        process_locate(capturer->processes, process, process->mappings.items[i].start);
}

/* Returns NULL if no file that we could read holds LOCATION. */
static const struct object *object_at(const struct stopped_thread *thread, struct location location)
{
    if (!location.readable)
        return NULL;
    return thread->capturer->processes->objects.items.items[location.object];
}

/* Returns the code from LOCATION on, as its file has it; empty if that is unknown. */
static struct span code_at(const struct stopped_thread *thread, struct location location)
{
    const struct object *object = object_at(thread, location);
    return object ? object_bytes_at(object, location.address) : span_of("");
}

/*
 * Nothing tells a tracer of dlopen and dlclose. So we check that the stack stayed within the known
 * mappings, and that the code which the thread runs is that of the file which we expect there.
 */
static bool mappings_fit(struct stopped_thread *thread, const struct native_stack *native)
{
    if (native->met_unmapped)
        return false;
    /* The executable, which is mapped first, is never unloaded. */
    if (native->frames[0].object == thread->remote.process->mappings.items[0].object)
        return true;
    char actual[8];
    struct span expected = span_head(code_at(thread, native->frames[0]), sizeof actual);
    if (!expected.length)
        return true;
    uint64_t address = snapshot_program_counter(&thread->snapshot);
    return remote_read(&thread->remote, address, actual, expected.length) &&
           memcmp(actual, expected.data, expected.length) == 0;
}

/* Returns the file that holds LOCATION if that is Haskell code, which has no unwinding rules. */
static const struct object *haskell_object_at(const struct stopped_thread *thread,
                                              struct location location)
{
    const struct object *object = object_at(thread, location);
    uint64_t start;
    if (!object || !object->has_haskell ||
        unwind_table_find(&object->unwinding, location.address, &start))
        return NULL;
    return object;
}

static struct location outermost_frame(const struct native_stack *native)
{
    return native->frames[native->count - 1];
}

/* Returns the file in whose Haskell code the native stack ends, or NULL. */
static const struct object *haskell_object_at_end(const struct stopped_thread *thread,
                                                  const struct native_stack *native)
{
    if (native->end != END_NO_ENTRY)
        return NULL;
    return haskell_object_at(thread, outermost_frame(native));
}

/* Returns whether we know how the GHC that built OBJECT lays out its stacks, and tells REMOTE. */
static bool learn_layout(struct capturer *capturer, struct remote *remote,
                         const struct object *object)
{
    struct haskell_runtime *runtime = &remote->process->runtime;
    const char *version = capturer->plan->assumed_ghc;
    if (!version)
        version = object->ghc_version;
    if (!runtime->layout.header)
        runtime->layout = stg_layout_of(version, object->profiling);
    if (!runtime->layout.header && !capturer->unknown_version)
        capturer->unknown_version = xstrdup(version ? version : "of an unknown version");
    remote->memory.layout = runtime->layout;
    return runtime->layout.header != 0;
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

uint64_t capturer_find_generations(struct capturer *capturer, struct remote *remote)
{
    const struct object *object = haskell_object_of(remote);
    if (!object || !learn_layout(capturer, remote, object))
        return 0;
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

static void learn_capability(struct haskell_runtime *runtime, uint64_t base)
{
    for (size_t i = 0; i < runtime->bases.count; i++)
        if (runtime->bases.items[i] == base)
            return;
    ARRAY_PUSH(runtime->bases, base);
}

/* Walks the Haskell stack of the code in which NATIVE ends. Returns whether that worked. */
static bool walk_beneath(struct stopped_thread *thread, const struct native_stack *native,
                         struct stg_stack *walked)
{
    const struct object *object = haskell_object_at_end(thread, native);
    if (!object || !learn_layout(thread->capturer, &thread->remote, object))
        return false;
    stg_walk(&thread->remote.memory, native->stg, arch_haskell.thread_pointer(thread->registers),
             thread->capturer->plan->stg_frames, walked);
    if (walked->end == STG_FAILED)
        return false;
    learn_capability(&thread->remote.process->runtime, native->stg.base);
    return true;
}

static bool may_be_return_address(struct stopped_thread *thread, uint64_t address)
{
    if (!process_mapping_at(thread->remote.process, address))
        return false;
    struct location before = remote_locate(&thread->remote, address - arch_haskell.call_window);
    return arch_haskell.may_follow_call(code_at(thread, before));
}

/* Unwinds from RETURNED, and walks on if that leads to Haskell code, which becomes *CALLER. */
static bool walk_from(struct stopped_thread *thread, const struct snapshot *returned,
                      struct stg_stack *walked, struct location *caller)
{
    struct native_stack trial;
    unwind(thread->capturer->processes, thread->remote.process, returned, &trial);
    *caller = outermost_frame(&trial);
    return walk_beneath(thread, &trial, walked);
}

/*
 * Assembly such as GMP's cannot be unwound, but the C that called it can. So we search the stack
 * for return addresses. One is accepted only if it unwinds to Haskell code and yields a valid Sp
 * and SpLim as well. The C frames on that way may be stale, so only the Haskell ones are kept. The
 * search starts with the outermost words, since they are the likeliest to be live.
 */
static bool walk_across_assembly(struct stopped_thread *thread, struct stg_stack *walked,
                                 struct location *caller)
{
    size_t tries_left = 0;
    for (size_t depth = snapshot_depth(&thread->snapshot); depth-- > 0;) {
        struct snapshot returned = snapshot_after_return(&thread->snapshot, depth);
        uint64_t address = snapshot_program_counter(&returned);
        if (!may_be_return_address(thread, address))
            continue;
        /* The frames of a call from Haskell lie just under its return address. */
        if (haskell_object_at(thread, remote_locate(&thread->remote, address)))
            tries_left = MOST_TRIED_RETURNS;
        if (!tries_left)
            continue;
        tries_left--;
        if (walk_from(thread, &returned, walked, caller))
            return true;
        snapshot_pop_frame_pointer(&returned);
        if (walk_from(thread, &returned, walked, caller))
            return true;
    }
    return false;
}

/* The loader's first function has no unwinding information, and no Haskell caller either. */
static bool ends_in_loader(const struct stopped_thread *thread, const struct native_stack *native)
{
    const struct object *object = object_at(thread, outermost_frame(native));
    return object && object->is_loader;
}

static void take_haskell_stack(struct stopped_thread *thread, struct stack_sample *sample)
{
    struct haskell_runtime *runtime = &thread->remote.process->runtime;
    struct haskell_stack *stack = &sample->haskell;
    /* This is not zeroed, because it is large and the program is stopped while we work. */
    struct stg_stack walked;
    walked.end = STG_FAILED;
    walked.count = 0;
    walked.builder = 0;
    walked.thread_id = 0;
    if (haskell_object_at_end(thread, &sample->native)) {
        stack->link = LINK_BENEATH;
        walk_beneath(thread, &sample->native, &walked);
    } else if (sample->native.end == END_ROOT) {
        stack->link = LINK_TRIGGER;
        stg_walk_trigger(&thread->remote.memory, runtime->bases.items, runtime->bases.count,
                         thread->capturer->plan->stg_frames, &walked);
    } else if (sample->native.end == END_NO_ENTRY && !ends_in_loader(thread, &sample->native)) {
        stack->link = LINK_ACROSS;
        stack->count = walk_across_assembly(thread, &walked, &stack->frames[0]) ? 1 : 0;
    }
    remote_locate_frames(&thread->remote, &walked, stack);
}

/* Unwinds the native stack from a copy of at most SIZE bytes of it. */
static void take_native_stack(struct stopped_thread *thread, size_t size,
                              struct native_stack *native)
{
    struct capturer *capturer = thread->capturer;
    struct snapshot *snapshot = &thread->snapshot;
    *snapshot = (struct snapshot){.stack = {capturer->stack_copy, 0}, .below = arch_red_zone};
    arch_sample_registers(thread->registers, snapshot->registers);
    /* Haskell code has no callers on the native stack, so for it nothing is copied. */
    if (!haskell_object_at(thread,
                           remote_locate(&thread->remote, snapshot_program_counter(snapshot))))
        snapshot->stack.length = tracee_read(
            thread->remote.tracee, snapshot_stack_address(snapshot), capturer->stack_copy, size);
    unwind(capturer->processes, thread->remote.process, snapshot, native);
}

/* Takes the Haskell stack, and tries again where a failure has a known cure. */
static void seek_haskell_stack(struct stopped_thread *thread, struct stack_sample *sample)
{
    take_haskell_stack(thread, sample);
    if (sample->haskell.end != STG_FAILED || sample->haskell.link == LINK_TRIGGER)
        return;
    if (sample->haskell.link == LINK_BENEATH) {
        /* The frames may be in a library that was loaded since we last looked. */
        if (remote_refresh(&thread->remote))
            take_haskell_stack(thread, sample);
        return;
    }
    /* The call from Haskell may lie beyond the part of the native stack that was copied. */
    take_native_stack(thread, DEEP_COPY, &sample->native);
    take_haskell_stack(thread, sample);
    /* If even this copy was too short, the sample counts as one whose walk failed. */
    if (sample->native.end == END_TRUNCATED)
        sample->haskell.link = LINK_ACROSS;
}

void capture(struct capturer *capturer, const struct tracee *tracee,
             const struct user_regs_struct *registers, struct stack_sample *sample)
{
    struct stopped_thread thread = {.capturer = capturer, .registers = registers};
    remote_init(&thread.remote, capturer->processes, tracee);
    size_t size = capturer->plan->stack_size + arch_red_zone;
    take_native_stack(&thread, size, &sample->native);
    if (!mappings_fit(&thread, &sample->native) && remote_refresh(&thread.remote))
        take_native_stack(&thread, size, &sample->native);
    bool in_kernel = arch_call_number(tracee, registers) >= 0;
    stack_sample_complete(sample, capturer->processes, thread.remote.process, in_kernel);
    if (capturer->plan->haskell_stacks && sample->of_haskell)
        seek_haskell_stack(&thread, sample);
}

void capture_allocation(struct capturer *capturer, const struct tracee *tracee,
                        const struct user_regs_struct *registers, struct stack_sample *sample)
{
    capture(capturer, tracee, registers, sample);
    struct haskell_stack *stack = &sample->haskell;
    if (stack->link != LINK_BENEATH || stack->end == STG_FAILED || !stack->count)
        return;
    struct remote remote;
    uint64_t values[MOST_SAMPLED_REGISTERS];
    remote_init(&remote, capturer->processes, tracee);
    arch_sample_registers(registers, values);
    uint64_t thunk = stg_retried_thunk(&remote.memory, sample->native.stg.pointer,
                                       values[arch_haskell.closure_index]);
    if (thunk)
        stack->frames[0] = remote_locate(&remote, thunk);
}
