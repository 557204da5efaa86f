#include "sampling/recorder.h"

#include "ghc-perf/base/repeats.h"

/* Reading a file's DWARF is slow, and worth it only where there is some weight. */
#define LEAST_SHARE_FOR_LINES 0.01

struct leaf {
    uint64_t address;
    uint32_t object, function;
};

void recorder_init(struct recorder *recorder, const struct sampling_plan *plan)
{
    *recorder = (struct recorder){.paused = true, .stg_frames = plan->stg_frames};
    recorder->processes.objects.may_download = plan->may_download;
    recorder->functions.with_places = plan->haskell_stacks && !plan->for_explain;
}

void recorder_deinit(struct recorder *recorder)
{
    functions_deinit(&recorder->functions);
    processes_deinit(&recorder->processes);
    profile_deinit(&recorder->profile);
    tally_deinit(&recorder->leaves);
    strbuf_deinit(&recorder->deferred);
}

void recorder_note(struct recorder *recorder, const char *quality, double amount)
{
    if (!recorder->paused)
        tally_add(&recorder->profile.tallies[TALLY_QUALITY], span_of(quality), amount);
}

static uint32_t frame_named(struct recorder *recorder, const char *name)
{
    return interner_add(&recorder->profile.frames, span_of(name));
}

static void add_owner(struct recorder *recorder, const char *module, const char *package,
                      double weight)
{
    tally_add(&recorder->profile.tallies[TALLY_MODULE], span_of(module), weight);
    tally_add(&recorder->profile.tallies[TALLY_PACKAGE], span_of(package), weight);
}

void recorder_add_kernel(struct recorder *recorder, double weight)
{
    if (recorder->paused)
        return;
    profile_add(&recorder->profile,
                (uint32_t[]){ACTIVITY_KERNEL, frame_named(recorder, FRAME_KERNEL)}, 2, weight);
    add_owner(recorder, FRAME_KERNEL, FRAME_KERNEL, weight);
}

static void add_leaf(struct recorder *recorder, struct location location, uint32_t id,
                     double weight)
{
    const struct function *function = &recorder->functions.items.items[id];
    add_owner(recorder, function->module, function->package, weight);
    if (!function->named)
        recorder_note(recorder, QUALITY_UNNAMED, weight);
    struct leaf leaf = {location.address, location.object, id};
    if (location.readable)
        tally_add(&recorder->leaves, (struct span){(const char *)&leaf, sizeof leaf}, weight);
}

struct named_stack {
    uint32_t functions[MOST_FRAMES];
    struct code_role roles[MOST_FRAMES];
    size_t count;
    const char *root; /* a frame to stand for the missing callers, or NULL */
};

/* Haskell code has its callers on another stack, so whatever the native one holds beyond it is not.
 */
static void name_frames(struct recorder *recorder, const struct native_stack *native,
                        struct named_stack *stack)
{
    stack->root = native->end == END_ROOT        ? NULL
                  : native->end == END_TRUNCATED ? FRAME_TRUNCATED
                                                 : FRAME_UNKNOWN;
    for (stack->count = 0; stack->count < native->count;) {
        uint32_t id = functions_find(&recorder->functions, &recorder->processes.objects,
                                     native->frames[stack->count]);
        stack->functions[stack->count] = id;
        stack->roles[stack->count] = recorder->functions.items.items[id].role;
        if (stack->roles[stack->count++].kind == CODE_HASKELL) {
            stack->root = FRAME_HASKELL;
            return;
        }
    }
}

/* Frames from the root, as they are put together. */
struct path {
    uint64_t frames[MOST_FRAMES + MOST_STG_FRAMES + 4];
    size_t count;
};

static void push_frame(struct recorder *recorder, struct path *path, const char *name, bool cycles)
{
    uint32_t frame = frame_named(recorder, name);
    if (cycles)
        path->count = push_collapsing(path->frames, path->count, frame);
    else if (!path->count || path->frames[path->count - 1] != frame)
        path->frames[path->count++] = frame;
}

static void push_haskell(struct recorder *recorder, struct path *path,
                         const struct haskell_stack *stack)
{
    if (stack->end == STG_CAPPED)
        push_frame(recorder, path, FRAME_TRUNCATED, false);
    for (size_t i = stack->count; i-- > 0;) {
        uint32_t id =
            functions_find(&recorder->functions, &recorder->processes.objects, stack->frames[i]);
        const struct function *function = &recorder->functions.items.items[id];
        if (!function->plumbing || recorder->stg_frames)
            push_frame(recorder, path, function->name, true);
    }
}

/* How many frames, from the leaf, are a collection that stopped the world; 0 if it is none. */
static size_t collector_frames(const struct recorder *recorder, const struct named_stack *stack)
{
    size_t count = stack->count;
    while (count &&
           !is_collector_entry(recorder->functions.items.items[stack->functions[count - 1]].name))
        count--;
    return count;
}

static void add_stack(struct recorder *recorder, const struct named_stack *stack,
                      const struct stack_sample *sample, enum activity activity, double weight)
{
    const struct haskell_stack *haskell = &sample->haskell;
    struct path path;
    path.count = 0;
    size_t native =
        haskell->link == LINK_TRIGGER ? collector_frames(recorder, stack) : stack->count;
    bool joined = haskell->end != STG_FAILED && native;
    const char *joint = !joined                         ? stack->root
                        : haskell->link == LINK_TRIGGER ? FRAME_TRIGGER
                        : haskell->link == LINK_ACROSS  ? FRAME_UNKNOWN
                                                        : NULL;
    if (joined)
        push_haskell(recorder, &path, haskell);
    if (joint)
        push_frame(recorder, &path, joint, false);
    for (size_t i = joined ? native : stack->count; i-- > 0;)
        push_frame(recorder, &path, recorder->functions.items.items[stack->functions[i]].name,
                   joined);
    if (sample->in_kernel)
        push_frame(recorder, &path, FRAME_KERNEL, false);
    uint32_t key[COUNT_OF(path.frames) + 1];
    key[0] = activity;
    for (size_t i = 0; i < path.count; i++)
        key[i + 1] = (uint32_t)path.frames[i];
    profile_add(&recorder->profile, key, path.count + 1, weight);
}

static void note_walk(struct recorder *recorder, const struct haskell_stack *stack, double weight)
{
    if (stack->link != LINK_BENEATH && stack->link != LINK_ACROSS)
        return;
    recorder_note(recorder, QUALITY_IN_HASKELL, weight);
    recorder_note(recorder, QUALITY_WALKED, stack->end != STG_FAILED ? weight : 0);
    recorder_note(recorder, QUALITY_CAPPED, stack->end == STG_CAPPED ? weight : 0);
}

/* A sample falls just after x86's PAUSE, which takes far longer than the rest of its loop. */
static bool is_spinning(const struct recorder *recorder, struct location leaf)
{
    return leaf.readable &&
           span_starts(object_bytes_at(recorder->processes.objects.items.items[leaf.object],
                                       leaf.address - 2),
                       "\xf3\x90");
}

static struct classification classify(struct recorder *recorder, struct named_stack *stack,
                                      struct location leaf)
{
    recorder->profile.has_activities = true;
    stack->roles[0].spinning = is_spinning(recorder, leaf);
    struct classification doing = activity_of_stack(stack->roles, stack->count, !stack->root);
    for (size_t i = 0; doing.activity == ACTIVITY_RUNTIME && !stack->root && i < stack->count; i++)
        recorder->functions.items.items[stack->functions[i]].role.seen_in_runtime = true;
    return doing;
}

static void add_sample(struct recorder *recorder, const struct stack_sample *sample, double weight)
{
    struct location leaf = sample->native.frames[0];
    struct named_stack stack;
    name_frames(recorder, &sample->native, &stack);
    struct classification doing = {ACTIVITY_FOREIGN};
    if (sample->of_haskell)
        doing = classify(recorder, &stack, leaf);
    else
        recorder_note(recorder, QUALITY_OTHER_PROGRAMS, weight);
    add_stack(recorder, &stack, sample, doing.activity, weight);
    note_walk(recorder, &sample->haskell, weight);
    if (doing.gc_phase)
        tally_add(&recorder->profile.tallies[TALLY_GC_PHASE], span_of(doing.gc_phase), weight);
    if (sample->in_kernel)
        add_owner(recorder, FRAME_KERNEL, FRAME_KERNEL, weight);
    else
        add_leaf(recorder, leaf,
                 functions_find(&recorder->functions, &recorder->processes.objects, leaf), weight);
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
    /* Within exec the registers are still those of the program that is gone. */
    if (!snapshot || (in_kernel && sample.native.frames[0].object == NOT_INTERNED)) {
        recorder_add_kernel(recorder, weight);
        return;
    }
    stack_sample_complete(&sample, &recorder->processes, process, in_kernel);
    add_sample(recorder, &sample, weight);
}

static void add_deferred(struct recorder *recorder)
{
    struct stack_sample sample;
    double weight;
    for (struct span rest = strbuf_span(&recorder->deferred);
         stack_sample_unpack(&rest, &sample, &weight);)
        add_sample(recorder, &sample, weight);
    strbuf_deinit(&recorder->deferred);
}

void recorder_defer(struct recorder *recorder, const struct stack_sample *sample, double weight)
{
    enum { MOST_DEFERRED_BYTES = 1 << 22 };
    stack_sample_pack(&recorder->deferred, sample, weight);
    if (recorder->deferred.length > MOST_DEFERRED_BYTES)
        add_deferred(recorder);
}

static void add_lines(struct recorder *recorder)
{
    const struct objects *objects = &recorder->processes.objects;
    const struct tally *leaves = &recorder->leaves;
    AUTO_FREE double *weights = xcalloc(objects->items.count, sizeof *weights);
    double all = 0;
    for (uint32_t i = 0; i < leaves->weights.count; i++) {
        weights[((const struct leaf *)interner_text(&leaves->names, i))->object] +=
            leaves->weights.items[i];
        all += leaves->weights.items[i];
    }
    for (uint32_t i = 0; i < leaves->weights.count; i++) {
        const struct leaf *leaf = (const void *)interner_text(&leaves->names, i);
        bool worthwhile = weights[leaf->object] >= all * LEAST_SHARE_FOR_LINES;
        AUTO_FREE char *line =
            worthwhile ? symbols_line(&objects->items.items[leaf->object]->symbols, leaf->address,
                                      recorder->functions.items.items[leaf->function].start)
                       : NULL;
        AUTO_FREE char *key =
            line ? xasprintf("%s in %.*s", line,
                             SPAN_ARG(function_short_name(
                                 &recorder->functions.items.items[leaf->function])))
                 : NULL;
        if (key)
            tally_add(&recorder->profile.tallies[TALLY_LINE], span_of(key),
                      leaves->weights.items[i]);
    }
}

void recorder_save(struct recorder *recorder, const char *benchmark, struct results *results,
                   const struct warner *warner)
{
    const struct objects *objects = &recorder->processes.objects;
    for (size_t i = 0; i < objects->items.count; i++) {
        const struct object *object = objects->items.items[i];
        if (object->loaded && !object->file.elf && object->origin.inode) {
            warner_say(warner,
                       "%s was changed or removed, or cannot be read, so its code has no names",
                       object->path);
            break;
        }
    }
    recorder->paused = false;
    add_deferred(recorder);
    add_lines(recorder);
    recorder_note(recorder, QUALITY_SAMPLES, 0);
    recorder_note(recorder, QUALITY_LOST, 0);
    profile_save(&recorder->profile, benchmark, results);
}
