#include "sampling/ptrace/capture.h"

#include "sampling/ptrace/repair/system_call.h"

enum {
    MOST_TRIED_RETURNS = 24,
    RED_ZONE_ROOM = 128,
    DEEP_COPY = 1 << 17, /* GMP keeps its temporary numbers on the stack */
    MOST_PREPARED_FILES = 8,
};

struct subject {
    struct capturer *capturer;
    const struct tracee *tracee;
    struct process *process;
    uint64_t os_thread;
    struct snapshot snapshot;
    struct stg_memory memory;
    struct {
        uint64_t address;
        size_t length;
        char bytes[256];
    } recent; /* the fields of an object are read one by one, and each system call keeps it stopped
               */
};

void capturer_init(struct capturer *capturer, const struct sampling_plan *plan,
                   struct processes *processes)
{
    *capturer = (struct capturer){plan, processes, xcalloc(1, DEEP_COPY)};
}

static bool read_target(void *data, uint64_t address, void *bytes, size_t size)
{
    struct subject *subject = data;
    __auto_type recent = &subject->recent;
    if (size > sizeof recent->bytes)
        return tracee_read(subject->tracee, address, bytes, size) == size;
    uint64_t into = address - recent->address;
    if (into > recent->length || size > recent->length - into) {
        into = 0;
        recent->address = address;
        recent->length = tracee_read(subject->tracee, address, recent->bytes, sizeof recent->bytes);
    }
    memcpy(bytes, recent->bytes + into, size);
    return size <= recent->length;
}

static bool is_code(void *data, uint64_t address)
{
    return process_mapping_at(((struct subject *)data)->process, address) != NULL;
}

static struct location locate(const struct subject *subject, uint64_t address)
{
    return process_locate(subject->capturer->processes, subject->process, address);
}

static struct object *object_at(const struct subject *subject, struct location location)
{
    return location.readable ? subject->capturer->processes->objects.items.items[location.object]
                             : NULL;
}

/* Nothing tells a tracer of dlopen and dlclose, so the file must be seen to hold the leaf's code.
 */
static bool mappings_fit(struct subject *subject, const struct native_stack *native)
{
    char actual[8];
    const struct object *object = object_at(subject, native->frames[0]);
    struct span expected = span_head(
        object ? object_bytes_at(object, native->frames[0].address) : span_of(""), sizeof actual);
    return !native->met_unmapped &&
           (!expected.length || (read_target(subject, snapshot_program_counter(&subject->snapshot),
                                             actual, expected.length) &&
                                 memcmp(actual, expected.data, expected.length) == 0));
}

/* The file that holds LOCATION, if that is Haskell code. */
static const struct object *haskell_owner(const struct subject *subject, struct location location)
{
    const struct object *object = object_at(subject, location);
    uint64_t start;
    return object && object->has_haskell &&
                   !unwind_table_find(&object->unwinding, location.address, &start)
               ? object
               : NULL;
}

static const struct object *haskell_end(const struct subject *subject,
                                        const struct native_stack *native)
{
    return native->end == END_NO_ENTRY ? haskell_owner(subject, native->frames[native->count - 1])
                                       : NULL;
}

static bool learn_layout(struct subject *subject, const struct object *object)
{
    struct capturer *capturer = subject->capturer;
    struct haskell_runtime *runtime = &subject->process->runtime;
    const char *version =
        capturer->plan->assumed_ghc ? capturer->plan->assumed_ghc : object->ghc_version;
    if (!runtime->layout.header)
        runtime->layout = stg_layout_of(version, object->profiling);
    if (!runtime->layout.header && !capturer->unknown_version)
        capturer->unknown_version = xstrdup(version ? version : "of an unknown version");
    subject->memory.layout = runtime->layout;
    return runtime->layout.header != 0;
}

static void learn_capability(struct subject *subject, uint64_t base)
{
    struct haskell_runtime *runtime = &subject->process->runtime;
    for (size_t i = 0; i < runtime->bases.count; i++)
        if (runtime->bases.items[i] == base)
            return;
    ARRAY_PUSH(runtime->bases, base);
}

static bool walk_beneath(struct subject *subject, const struct native_stack *native,
                         struct stg_stack *walked)
{
    const struct object *object = haskell_end(subject, native);
    if (!object || !learn_layout(subject, object))
        return false;
    stg_walk(&subject->memory, native->stg, subject->os_thread, subject->capturer->plan->stg_frames,
             walked);
    if (walked->end != STG_FAILED)
        learn_capability(subject, native->stg.base);
    return walked->end != STG_FAILED;
}

static bool follows_call(const struct subject *subject, uint64_t address)
{
    struct location call = locate(subject, address - 6);
    const struct object *object = object_at(subject, call);
    struct span code = object ? object_bytes_at(object, call.address) : span_of("");
    return code.length >= 6 && (code.data[1] == '\xe8' || code.data[0] == '\xff' ||
                                code.data[3] == '\xff' || code.data[4] == '\xff');
}

/*
 * Assembly such as GMP's cannot be unwound, but the C that called it can. A return address on the
 * stack is proof only if it unwinds to Haskell code and yields a valid Sp and SpLim as well. The C
 * frames on that way may be stale, so only the Haskell ones are kept. The outermost come first,
 * as they are the likeliest to be live.
 */
static bool walk_across_assembly(struct subject *subject, struct stg_stack *walked,
                                 struct location *caller)
{
    struct native_stack trial;
    size_t tries = 0;
    for (size_t depth = snapshot_depth(&subject->snapshot); depth-- > 0;) {
        struct snapshot returned = snapshot_after_return(&subject->snapshot, depth);
        uint64_t address = snapshot_program_counter(&returned);
        if (!is_code(subject, address) || !follows_call(subject, address))
            continue;
        if (haskell_owner(subject, locate(subject, address)))
            tries = MOST_TRIED_RETURNS; /* the frames of a call from Haskell lie just under this */
        if (!tries)
            continue;
        tries--;
        for (int attempt = 0; attempt < 2; attempt++) {
            unwind(subject->capturer->processes, subject->process, &returned, &trial);
            *caller = trial.frames[trial.count - 1];
            if (walk_beneath(subject, &trial, walked))
                return true;
            snapshot_pop_frame_pointer(&returned);
        }
    }
    return false;
}

/* The loader's first function has no unwinding information, and no Haskell caller either. */
static bool is_in_loader(const struct subject *subject, const struct native_stack *native)
{
    const struct object *object = object_at(subject, native->frames[native->count - 1]);
    return object && starts_with(object->name, "ld-");
}

static void take_haskell_stack(struct subject *subject, struct stack_sample *sample)
{
    struct haskell_runtime *runtime = &subject->process->runtime;
    struct haskell_stack *stack = &sample->haskell;
    struct stg_stack walked = {STG_FAILED};
    if (!runtime->infos)
        runtime->infos = xcalloc(STG_CACHE_SIZE, sizeof *runtime->infos);
    subject->memory =
        (struct stg_memory){runtime->layout, read_target, is_code, subject, runtime->infos};
    if (haskell_end(subject, &sample->native)) {
        stack->link = LINK_BENEATH;
        walk_beneath(subject, &sample->native, &walked);
    } else if (sample->native.end == END_ROOT) {
        stack->link = LINK_TRIGGER;
        stg_walk_trigger(&subject->memory, runtime->bases.items, runtime->bases.count,
                         subject->capturer->plan->stg_frames, &walked);
    } else if (sample->native.end == END_NO_ENTRY && !is_in_loader(subject, &sample->native)) {
        stack->link = LINK_ACROSS;
        stack->count = walk_across_assembly(subject, &walked, &stack->frames[0]);
    }
    stack->end = walked.end;
    for (size_t i = 0; i < walked.count; i++)
        stack->frames[stack->count++] = locate(subject, walked.frames[i]);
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

/* Haskell code has no callers on the native stack, so that is not copied. */
static void take_native_stack(struct subject *subject, const struct user_regs_struct *registers,
                              size_t size, struct native_stack *native)
{
    struct capturer *capturer = subject->capturer;
    subject->snapshot = tracee_snapshot(subject->tracee, registers, capturer->stack, 0);
    if (!haskell_owner(subject, locate(subject, snapshot_program_counter(&subject->snapshot))))
        subject->snapshot = tracee_snapshot(subject->tracee, registers, capturer->stack, size);
    unwind(capturer->processes, subject->process, &subject->snapshot, native);
}

void capture(struct capturer *capturer, const struct tracee *tracee,
             const struct user_regs_struct *registers, struct stack_sample *sample)
{
    struct processes *processes = capturer->processes;
    struct subject subject = {capturer, tracee, processes_get(processes, (uint32_t)tracee->pid),
                              tracee_thread_pointer(registers)};
    size_t size = capturer->plan->stack_size + RED_ZONE_ROOM;
    take_native_stack(&subject, registers, size, &sample->native);
    if (!mappings_fit(&subject, &sample->native) &&
        process_refresh(processes, subject.process, (uint32_t)tracee->tid))
        take_native_stack(&subject, registers, size, &sample->native);
    stack_sample_complete(sample, processes, subject.process,
                          system_call_number(tracee, registers) >= 0);
    if (!capturer->plan->haskell_stacks || !sample->of_haskell)
        return;
    take_haskell_stack(&subject, sample);
    /* The frames may be in a library that was loaded since we last looked. */
    if (sample->haskell.end == STG_FAILED && sample->haskell.link == LINK_BENEATH &&
        process_refresh(processes, subject.process, (uint32_t)tracee->tid))
        take_haskell_stack(&subject, sample);
    if (sample->haskell.end != STG_FAILED || sample->haskell.link == LINK_BENEATH ||
        sample->haskell.link == LINK_TRIGGER)
        return;
    take_native_stack(&subject, registers, DEEP_COPY, &sample->native);
    take_haskell_stack(&subject, sample);
    if (sample->native.end == END_TRUNCATED)
        sample->haskell.link = LINK_ACROSS; /* sought, and not found */
}
