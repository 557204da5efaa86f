#include "sampling/recorder.h"

#include "ghc-perf/base/repeats.h"
#include "ghc-perf/linux/arch.h"

void recorder_init(struct recorder *recorder, const struct sampling_plan *plan)
{
    *recorder = (struct recorder){.paused = true, .stg_frames = plan->stg_frames};
    recorder->processes.objects.may_download = plan->may_download;
    recorder->functions.with_places = plan->haskell_stacks && !plan->for_explain;
    if (plan->on_wall)
        recorder->profile.unit = WEIGHT_WALL;
}

void recorder_deinit(struct recorder *recorder)
{
    functions_deinit(&recorder->functions);
    processes_deinit(&recorder->processes);
    profile_deinit(&recorder->profile);
    free(recorder->function_frames.items);
    leaves_deinit(&recorder->leaves);
    interner_deinit(&recorder->thread_names);
    tally_deinit(&recorder->deferred);
}

void recorder_note(struct recorder *recorder, enum quality quality, double amount)
{
    if (!recorder->paused)
        profile_add_quality(&recorder->profile, quality, amount);
}

/* Returns the number of the function at LOCATION. */
static uint32_t find_function(struct recorder *recorder, struct location location)
{
    uint32_t id = functions_find(&recorder->functions, &recorder->processes.objects, location);
    if (id < recorder->function_frames.count)
        return id;
    ARRAY_PUSH(recorder->function_frames, NOT_INTERNED);
    const char *name = recorder->functions.items.items[id].frame.name;
    if (name && is_collector_helper(name))
        recorder->collects_in_parallel = true;
    return id;
}

/* The pointer is good until the next find_function. */
static struct function *function_of(const struct recorder *recorder, uint32_t id)
{
    return &recorder->functions.items.items[id];
}

/* These two return the number of a frame in the profile. */
static uint32_t function_frame(struct recorder *recorder, uint32_t id)
{
    uint32_t *frame = &recorder->function_frames.items[id];
    if (*frame == NOT_INTERNED)
        *frame = profile_add_frame(&recorder->profile, &function_of(recorder, id)->frame);
    return *frame;
}

static uint32_t marker_frame(struct recorder *recorder, enum frame_kind marker)
{
    return profile_add_frame(&recorder->profile, &(struct frame){.kind = marker});
}

static uint32_t named_frame(struct recorder *recorder, enum frame_kind kind, const char *name)
{
    return profile_add_frame(&recorder->profile, &(struct frame){.kind = kind, .name = (char *)name});
}

/* Adds self weight to the module and the package of a leaf. */
static void add_to_module(struct recorder *recorder, const struct frame *leaf, double weight)
{
    const char *package = leaf->package ? leaf->package : frame_marker_text(leaf->kind);
    const char *module = leaf->module ? leaf->module : package;
    tally_add(&recorder->profile.breakdowns[BY_MODULE], span_of(module), weight);
    tally_add(&recorder->profile.breakdowns[BY_PACKAGE], span_of(package), weight);
}

void recorder_add_kernel(struct recorder *recorder, double weight)
{
    if (recorder->paused)
        return;
    uint32_t kernel = marker_frame(recorder, FRAME_KERNEL);
    struct stack stack = {
        .activity = ACTIVITY_KERNEL, .frames = &kernel, .depth = 1, .weight = weight};
    profile_add_stack(&recorder->profile, stack);
    add_to_module(recorder, profile_frame(&recorder->profile, kernel), weight);
}

/* STACK is the number that the sample's stack has in the profile. */
static void add_leaf(struct recorder *recorder, const struct stack_sample *sample, uint32_t stack,
                     double weight)
{
    if (sample->wait != ACTIVITY_MUTATOR || !sample->native.count)
        return;
    if (sample->in_kernel) {
        add_to_module(recorder, &(struct frame){.kind = FRAME_KERNEL}, weight);
        return;
    }
    struct location location = sample->native.frames[0];
    uint32_t id = find_function(recorder, location);
    const struct frame *frame = &function_of(recorder, id)->frame;
    add_to_module(recorder, frame, weight);
    if (!frame->name)
        recorder_note(recorder, QUALITY_UNNAMED, weight);
    if (location.readable)
        leaves_add(&recorder->leaves, stack, id, location.address, weight);
}

/* The functions of a native stack, from the leaf outward. */
struct named_stack {
    uint32_t functions[MOST_FRAMES];
    struct code_role roles[MOST_FRAMES];
    size_t count;
    bool whole;                      /* It reaches the first function of its thread. */
    enum frame_kind missing_callers; /* If it does not, this marker says why. */
};

static void name_native_stack(struct recorder *recorder, const struct native_stack *native,
                              struct named_stack *named)
{
    named->count = 0;
    named->whole = native->end == END_ROOT;
    named->missing_callers = native->end == END_TRUNCATED ? FRAME_TRUNCATED : FRAME_UNKNOWN;
    for (size_t i = 0; i < native->count; i++) {
        named->functions[i] = find_function(recorder, native->frames[i]);
        named->roles[i] = function_of(recorder, named->functions[i])->role;
        named->count++;
        /* The callers of Haskell code are on its own stack. What follows here did not call it. */
        if (named->roles[i].kind == CODE_HASKELL) {
            named->whole = false;
            named->missing_callers = FRAME_HASKELL_CALLERS;
            return;
        }
    }
}

/* A path has a Haskell stack with its top, a native stack, and at most five other frames. */
enum { LONGEST_PATH = (MOST_STG_FRAMES + 1) + MOST_FRAMES + 5 };

/* The frames of a stack from its root, while they are being put together. */
struct path {
    uint64_t frames[LONGEST_PATH];
    size_t count;
};

/* A function that calls itself appears once. */
static void push_frame(struct path *path, uint32_t frame)
{
    if (!path->count || path->frames[path->count - 1] != frame)
        path->frames[path->count++] = frame;
}

/* Mutual recursion appears once too. */
static void push_frame_collapsing(struct path *path, uint32_t frame)
{
    path->count = push_collapsing(path->frames, path->count, frame);
}

static void push_native_stack(struct recorder *recorder, struct path *path,
                              const struct named_stack *native)
{
    if (!native->whole)
        push_frame(path, marker_frame(recorder, native->missing_callers));
    for (size_t i = native->count; i-- > 0;)
        push_frame(path, function_frame(recorder, native->functions[i]));
}

/* Pushes the Haskell stack, and on top of it the innermost NATIVE_COUNT native frames. */
static void push_both_stacks(struct recorder *recorder, struct path *path,
                             const struct haskell_stack *haskell, const struct named_stack *native,
                             size_t native_count)
{
    for (size_t i = haskell->count;;) {
        if (haskell->end == STG_CAPPED && i == haskell->cut)
            push_frame(path, marker_frame(recorder, FRAME_TRUNCATED));
        if (i-- == 0)
            break;
        uint32_t id = find_function(recorder, haskell->frames[i]);
        if (recorder->stg_frames || !function_of(recorder, id)->role.is_stg_code)
            push_frame_collapsing(path, function_frame(recorder, id));
    }
    if (haskell->link == LINK_TRIGGER)
        push_frame(path, marker_frame(recorder, FRAME_OUT_OF_HEAP));
    else if (haskell->link == LINK_ACROSS)
        push_frame(path, marker_frame(recorder, FRAME_UNKNOWN));
    for (size_t i = native_count; i-- > 0;)
        push_frame_collapsing(path, function_frame(recorder, native->functions[i]));
}

/* How many native frames, from the leaf, run on behalf of the Haskell stack. It may be none. */
static size_t frames_above_haskell(const struct recorder *recorder,
                                   const struct haskell_stack *haskell,
                                   const struct named_stack *native, enum activity activity)
{
    if (haskell->end == STG_FAILED)
        return 0;
    if (haskell->link != LINK_TRIGGER)
        return native->count;
    /* A stripped runtime does not show where its collector begins, so only the leaf is kept. */
    if (activity == ACTIVITY_RUNTIME)
        return 1;
    /* Code that ran out of heap is charged only with a collection that stopped the world. */
    for (size_t count = native->count; count > 0; count--) {
        const struct frame *frame = &function_of(recorder, native->functions[count - 1])->frame;
        if (frame->name && is_collector_entry(frame->name))
            return count;
    }
    return 0;
}

static uint32_t add_stack(struct recorder *recorder, const struct stack_sample *sample,
                          const struct named_stack *native, enum activity activity, double weight)
{
    struct path path;
    path.count = 0;
    size_t above_haskell = frames_above_haskell(recorder, &sample->haskell, native, activity);
    if (sample->thread != NOT_INTERNED)
        push_frame(&path, named_frame(recorder, FRAME_THREAD, interner_text(&recorder->thread_names, sample->thread)));
    if (sample->haskell.link == LINK_ALONE && sample->haskell.end == STG_FAILED)
        push_frame(&path, marker_frame(recorder, FRAME_HASKELL_CALLERS));
    else if (above_haskell || sample->haskell.link == LINK_ALONE)
        push_both_stacks(recorder, &path, &sample->haskell, native, above_haskell);
    else
        push_native_stack(recorder, &path, native);
    if (sample->wait != ACTIVITY_MUTATOR)
        push_frame(&path, named_frame(recorder, FRAME_WAIT, activity_wait_text(sample->wait)));
    else if (sample->in_kernel)
        push_frame(&path, marker_frame(recorder, FRAME_KERNEL));

    uint32_t frames[LONGEST_PATH];
    for (size_t i = 0; i < path.count; i++)
        frames[i] = (uint32_t)path.frames[i];
    struct stack stack = {
        .activity = activity, .frames = frames, .depth = path.count, .weight = weight};
    return profile_add_stack(&recorder->profile, stack);
}

static void note_walk(struct recorder *recorder, const struct haskell_stack *stack, double weight)
{
    if (stack->link == LINK_NOT_SOUGHT || stack->link == LINK_TRIGGER)
        return;
    recorder_note(recorder, QUALITY_IN_HASKELL, weight);
    recorder_note(recorder, QUALITY_WALKED, stack->end != STG_FAILED ? weight : 0);
    recorder_note(recorder, QUALITY_CAPPED, stack->end == STG_CAPPED ? weight : 0);
}

static bool is_spinning(const struct recorder *recorder, struct location leaf)
{
    if (!leaf.readable)
        return false;
    const struct object *object = recorder->processes.objects.items.items[leaf.object];
    uint64_t previous_instruction = leaf.address - arch_spin_instruction_length;
    return arch_is_spin_instruction(object_bytes_at(object, previous_instruction));
}

static struct classification classify(struct recorder *recorder, struct named_stack *native,
                                      struct location leaf)
{
    native->roles[0].spinning = is_spinning(recorder, leaf);
    struct classification result = activity_of_stack(native->roles, native->count, native->whole, recorder->collects_in_parallel);
    /* This is how we learn which code of a stripped program belongs to the runtime. */
    if (result.activity == ACTIVITY_RUNTIME && native->whole)
        for (size_t i = 0; i < native->count; i++)
            function_of(recorder, native->functions[i])->role.seen_in_runtime = true;
    return result;
}

static void add_sample(struct recorder *recorder, const struct stack_sample *sample, double weight)
{
    struct named_stack native;
    name_native_stack(recorder, &sample->native, &native);
    struct classification doing = {.activity = ACTIVITY_FOREIGN};
    if (sample->of_haskell)
        recorder->profile.has_activities = true;
    if (sample->wait != ACTIVITY_MUTATOR || !native.count)
        doing.activity = sample->wait;
    else if (sample->of_haskell)
        doing = classify(recorder, &native, sample->native.frames[0]);
    else
        recorder_note(recorder, QUALITY_OTHER_PROGRAMS, weight);
    uint32_t stack = add_stack(recorder, sample, &native, doing.activity, weight);
    add_leaf(recorder, sample, stack, weight);
    note_walk(recorder, &sample->haskell, weight);
    if (doing.gc_phase)
        tally_add(&recorder->profile.breakdowns[BY_GC_PHASE], span_of(doing.gc_phase), weight);
}

void recorder_sample(struct recorder *recorder, uint32_t pid, const struct snapshot *snapshot,
                     bool in_kernel, double weight)
{
    if (recorder->paused)
        return;
    recorder_note(recorder, QUALITY_SAMPLES, 1);
    struct process *process = processes_get(&recorder->processes, pid);
    struct stack_sample sample;
    if (snapshot)
        unwind(&recorder->processes, process, snapshot, &sample.native);
    /* Within exec, the registers are still those of the program that is gone. */
    if (!snapshot || (in_kernel && sample.native.frames[0].object == NOT_INTERNED)) {
        recorder_add_kernel(recorder, weight);
        return;
    }
    stack_sample_complete(&sample, &recorder->processes, process, in_kernel);
    add_sample(recorder, &sample, weight);
}

static void add_deferred(struct recorder *recorder)
{
    const struct tally *deferred = &recorder->deferred;
    struct stack_sample sample;
    /* These come thread by thread, so we first look for the collector's helpers in them all. */
    for (uint32_t i = 0; i < deferred->weights.count; i++) {
        stack_sample_unpack(interner_span(&deferred->names, i), &sample);
        for (size_t depth = 0; depth < sample.native.count; depth++)
            find_function(recorder, sample.native.frames[depth]);
    }
    for (uint32_t i = 0; i < deferred->weights.count; i++) {
        stack_sample_unpack(interner_span(&deferred->names, i), &sample);
        add_sample(recorder, &sample, deferred->weights.items[i]);
    }
    tally_deinit(&recorder->deferred);
    recorder->deferred = (struct tally){0};
    recorder->deferred_bytes = 0;
}

void recorder_defer(struct recorder *recorder, struct span packed, double weight)
{
    enum { MOST_DEFERRED_BYTES = 1 << 26 };
    size_t known = recorder->deferred.weights.count;
    if (tally_add(&recorder->deferred, packed, weight) == known)
        recorder->deferred_bytes += packed.length;
    if (recorder->deferred_bytes > MOST_DEFERRED_BYTES)
        add_deferred(recorder);
}

/* One warning is enough, so only the first such file is named. */
static void warn_of_unreadable_file(const struct objects *objects, const struct warner *warner)
{
    for (size_t i = 0; i < objects->items.count; i++) {
        const struct object *object = objects->items.items[i];
        if (object->loaded && !object->file.elf && object->origin.inode) {
            warner_say(warner,
                       "%s was changed or removed, or cannot be read, so its code has no names",
                       object->path);
            return;
        }
    }
}

void recorder_save(struct recorder *recorder, const char *benchmark, struct results *results,
                   const struct warner *warner)
{
    const struct objects *objects = &recorder->processes.objects;
    warn_of_unreadable_file(objects, warner);
    recorder->paused = false;
    add_deferred(recorder);
    leaves_add_lines(&recorder->profile, &recorder->leaves, &recorder->functions,
                     recorder->function_frames.items, objects);
    /* Every profile states these, even when they are 0. */
    recorder_note(recorder, QUALITY_HELD, 0);
    recorder_note(recorder, QUALITY_SAMPLES, 0);
    recorder_note(recorder, QUALITY_LOST, 0);
    profile_save(&recorder->profile, benchmark, results);
}
