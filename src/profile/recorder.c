#include "ghc-perf/profile/recorder.h"

/* Reading a file's DWARF is slow, and worth it only where there is some weight. */
#define LEAST_SHARE_FOR_LINES 0.01

struct leaf {
    uint64_t address;
    uint32_t object, function;
};

void recorder_deinit(struct recorder *recorder)
{
    functions_deinit(&recorder->functions);
    processes_deinit(&recorder->processes);
    profile_deinit(&recorder->profile);
    tally_deinit(&recorder->leaves);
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

static void add_stack(struct recorder *recorder, const struct named_stack *stack,
                      enum activity activity, bool in_kernel, double weight)
{
    uint32_t key[MOST_FRAMES + 3] = {activity};
    size_t count = 1;
    if (stack->root)
        key[count++] = frame_named(recorder, stack->root);
    for (size_t i = stack->count; i-- > 0;) {
        key[count] =
            frame_named(recorder, recorder->functions.items.items[stack->functions[i]].name);
        count += count == 1 ||
                 key[count] != key[count - 1]; /* a function that calls itself appears once */
    }
    if (in_kernel)
        key[count++] = frame_named(recorder, FRAME_KERNEL);
    profile_add(&recorder->profile, key, count, weight);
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

void recorder_sample(struct recorder *recorder, uint32_t pid, const struct snapshot *snapshot,
                     bool in_kernel, double weight)
{
    if (recorder->paused)
        return;
    recorder_note(recorder, QUALITY_SAMPLES, 1);
    struct process *process = processes_get(&recorder->processes, pid);
    struct native_stack native;
    if (snapshot)
        unwind(&recorder->processes, process, snapshot, &native);
    /* Within exec the registers are still those of the program that is gone. */
    if (!snapshot || (in_kernel && native.frames[0].object == NOT_INTERNED)) {
        recorder_add_kernel(recorder, weight);
        return;
    }
    struct named_stack stack;
    name_frames(recorder, &native, &stack);
    struct classification doing = {ACTIVITY_FOREIGN};
    if (process_is_haskell(&recorder->processes, process))
        doing = classify(recorder, &stack, native.frames[0]);
    else
        recorder_note(recorder, QUALITY_OTHER_PROGRAMS, weight);
    add_stack(recorder, &stack, doing.activity, in_kernel, weight);
    if (doing.gc_phase)
        tally_add(&recorder->profile.tallies[TALLY_GC_PHASE], span_of(doing.gc_phase), weight);
    if (in_kernel)
        add_owner(recorder, FRAME_KERNEL, FRAME_KERNEL, weight);
    else
        add_leaf(
            recorder, native.frames[0],
            functions_find(&recorder->functions, &recorder->processes.objects, native.frames[0]),
            weight);
}

void recorder_finish(struct recorder *recorder)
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
            line ? xasprintf("%s in %s", line, recorder->functions.items.items[leaf->function].name)
                 : NULL;
        if (key)
            tally_add(&recorder->profile.tallies[TALLY_LINE], span_of(key),
                      leaves->weights.items[i]);
    }
    recorder_note(recorder, QUALITY_SAMPLES, 0);
    recorder_note(recorder, QUALITY_LOST, 0);
}
