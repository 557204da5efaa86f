#include "sampling/recorder.h"

#include "ghc-perf/linux/arch.h"
#include "sampling/stack_names.h"

void recorder_init(struct recorder *recorder, const struct sampling_plan *plan)
{
    *recorder = (struct recorder){.paused = true, .stg_frames = plan->stg_frames};
    recorder->processes.objects.may_download = plan->may_download;
    recorder->functions.with_places = plan->haskell_stacks && !plan->for_explain;
    if (plan->on_wall)
        recorder->profile.unit = WEIGHT_WALL;
    if (plan->on_allocation)
        recorder->profile.unit = WEIGHT_BYTES;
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
    uint32_t kernel = recorder_marker(recorder, FRAME_KERNEL);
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
    uint32_t id = recorder_find_function(recorder, location);
    const struct frame *frame = &recorder_function(recorder, id)->frame;
    add_to_module(recorder, frame, weight);
    if (!frame->name)
        recorder_note(recorder, QUALITY_UNNAMED, weight);
    if (location.readable)
        leaves_add(&recorder->leaves, stack, id, location.address, weight);
}

/* A child's stacks need not name it, as it may spend all its time in libraries and the kernel. */
static void add_to_program(struct recorder *recorder, uint32_t program, double weight)
{
    const struct objects *objects = &recorder->processes.objects;
    if (program >= objects->items.count)
        return;
    struct span name = span_of(objects->items.items[program]->name);
    tally_add(&recorder->profile.breakdowns[BY_PROGRAM], name, weight);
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
    struct classification result = activity_of_stack(native->roles, native->count, native->whole,
                                                     recorder->collects_in_parallel);
    /* This is how we learn which code of a stripped program belongs to the runtime. */
    if (result.activity == ACTIVITY_RUNTIME && native->whole)
        for (size_t i = 0; i < native->count; i++)
            recorder_function(recorder, native->functions[i])->role.seen_in_runtime = true;
    return result;
}

static void add_sample(struct recorder *recorder, const struct stack_sample *sample, double weight)
{
    struct named_stack native;
    recorder_name_native_stack(recorder, &sample->native, &native);
    struct classification doing = {.activity = ACTIVITY_FOREIGN};
    if (sample->of_haskell)
        recorder->profile.has_activities = true;
    if (sample->wait != ACTIVITY_MUTATOR)
        doing.activity = sample->wait;
    else if (sample->of_haskell)
        doing = classify(recorder, &native, sample->native.frames[0]);
    else
        recorder_note(recorder, QUALITY_OTHER_PROGRAMS, weight);
    uint32_t stack = recorder_add_stack(recorder, sample, &native, doing.activity, weight);
    add_leaf(recorder, sample, stack, weight);
    add_to_program(recorder, sample->program, weight);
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

/* Bytes belong to the Haskell code that asked for them, and not to the runtime that found room. */
static void charge_to_haskell(struct recorder *recorder, struct stack_sample *sample)
{
    struct haskell_stack *haskell = &sample->haskell;
    if (haskell->link != LINK_BENEATH || haskell->end == STG_FAILED)
        return;
    for (size_t i = 0; i < haskell->count; i++) {
        uint32_t id = recorder_find_function(recorder, haskell->frames[i]);
        if (recorder_function(recorder, id)->role.is_stg_code)
            continue;
        sample->native.frames[0] = haskell->frames[i];
        sample->native.count = 1;
        return;
    }
}

static void add_deferred(struct recorder *recorder)
{
    const struct tally *deferred = &recorder->deferred;
    struct stack_sample sample;
    /* These come thread by thread, so we first look for the collector's helpers in them all. */
    for (uint32_t i = 0; i < deferred->weights.count; i++) {
        stack_sample_unpack(interner_span(&deferred->names, i), &sample);
        for (size_t depth = 0; depth < sample.native.count; depth++)
            recorder_find_function(recorder, sample.native.frames[depth]);
    }
    for (uint32_t i = 0; i < deferred->weights.count; i++) {
        stack_sample_unpack(interner_span(&deferred->names, i), &sample);
        if (recorder->profile.unit == WEIGHT_BYTES && !recorder->stg_frames)
            charge_to_haskell(recorder, &sample);
        add_sample(recorder, &sample, deferred->weights.items[i]);
    }
    tally_deinit(&recorder->deferred);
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
