#include "sampling/stack_names.h"

#include "ghc-perf/base/repeats.h"

uint32_t recorder_find_function(struct recorder *recorder, struct location location)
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

struct function *recorder_function(const struct recorder *recorder, uint32_t id)
{
    return &recorder->functions.items.items[id];
}

/* Returns the number of the function's frame in the profile. */
static uint32_t function_frame(struct recorder *recorder, uint32_t id)
{
    uint32_t *frame = &recorder->function_frames.items[id];
    if (*frame == NOT_INTERNED)
        *frame = profile_add_frame(&recorder->profile, &recorder_function(recorder, id)->frame);
    return *frame;
}

uint32_t recorder_marker(struct recorder *recorder, enum frame_kind marker)
{
    return profile_add_frame(&recorder->profile, &(struct frame){.kind = marker});
}

static uint32_t named_frame(struct recorder *recorder, enum frame_kind kind, const char *name)
{
    return profile_add_frame(&recorder->profile,
                             &(struct frame){.kind = kind, .name = (char *)name});
}

void recorder_name_native_stack(struct recorder *recorder, const struct native_stack *native,
                                struct named_stack *named)
{
    named->count = 0;
    named->whole = native->end == END_ROOT;
    named->missing_callers = native->end == END_TRUNCATED ? FRAME_TRUNCATED : FRAME_UNKNOWN;
    for (size_t i = 0; i < native->count; i++) {
        named->functions[i] = recorder_find_function(recorder, native->frames[i]);
        named->roles[i] = recorder_function(recorder, named->functions[i])->role;
        named->count++;
        /* The callers of Haskell code are on its own stack. What follows here did not call it. */
        if (named->roles[i].kind == CODE_HASKELL) {
            named->whole = false;
            named->missing_callers = FRAME_HASKELL_CALLERS;
            return;
        }
    }
}

/* A path has a Haskell stack with its top, a native stack, and at most six other frames. */
enum { LONGEST_PATH = (MOST_STG_FRAMES + 1) + MOST_FRAMES + 6 };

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
        push_frame(path, recorder_marker(recorder, native->missing_callers));
    for (size_t i = native->count; i-- > 0;)
        push_frame(path, function_frame(recorder, native->functions[i]));
}

/* The builder of a chain of thunks says something new only if the chain runs in another package. */
static void push_builder(struct recorder *recorder, struct path *path,
                         const struct haskell_stack *haskell)
{
    uint32_t chain = recorder_find_function(recorder, haskell->frames[haskell->builder - 1]);
    uint32_t builder = recorder_find_function(recorder, haskell->frames[haskell->builder]);
    const struct frame *frame = &recorder_function(recorder, builder)->frame;
    if (!frame->module ||
        equal_or_null(frame->package, recorder_function(recorder, chain)->frame.package))
        return;
    push_frame(path, function_frame(recorder, builder));
    push_frame(path, recorder_marker(recorder, FRAME_THUNKS));
}

static void push_haskell_frame(struct recorder *recorder, struct path *path,
                               const struct haskell_stack *haskell, size_t index)
{
    uint32_t id = recorder_find_function(recorder, haskell->frames[index]);
    if (haskell->builder && index == haskell->builder)
        push_builder(recorder, path, haskell);
    else if (recorder->stg_frames || !recorder_function(recorder, id)->role.is_stg_code)
        push_frame_collapsing(path, function_frame(recorder, id));
}

/* Pushes the Haskell stack, and on top of it the innermost NATIVE_COUNT native frames. */
static void push_both_stacks(struct recorder *recorder, struct path *path,
                             const struct haskell_stack *haskell, const struct named_stack *native,
                             size_t native_count)
{
    for (size_t i = haskell->count; i-- > haskell->cut;)
        push_haskell_frame(recorder, path, haskell, i);
    if (haskell->end == STG_CAPPED)
        push_frame(path, recorder_marker(recorder, FRAME_TRUNCATED));
    for (size_t i = haskell->cut; i-- > 0;)
        push_haskell_frame(recorder, path, haskell, i);
    if (haskell->link == LINK_TRIGGER)
        push_frame(path, recorder_marker(recorder, FRAME_OUT_OF_HEAP));
    else if (haskell->link == LINK_ACROSS)
        push_frame(path, recorder_marker(recorder, FRAME_UNKNOWN));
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
        const struct frame *frame =
            &recorder_function(recorder, native->functions[count - 1])->frame;
        if (frame->name && is_collector_entry(frame->name))
            return count;
    }
    return 0;
}

uint32_t recorder_add_stack(struct recorder *recorder, const struct stack_sample *sample,
                            const struct named_stack *native, enum activity activity, double weight)
{
    struct path path;
    path.count = 0;
    size_t above_haskell = frames_above_haskell(recorder, &sample->haskell, native, activity);
    if (sample->thread != NOT_INTERNED)
        push_frame(&path, named_frame(recorder, FRAME_THREAD,
                                      interner_text(&recorder->thread_names, sample->thread)));
    if (sample->haskell.link == LINK_ALONE && sample->haskell.end == STG_FAILED)
        push_frame(&path, recorder_marker(recorder, FRAME_HASKELL_CALLERS));
    else if (above_haskell || sample->haskell.link == LINK_ALONE)
        push_both_stacks(recorder, &path, &sample->haskell, native, above_haskell);
    else
        push_native_stack(recorder, &path, native);
    if (sample->wait != ACTIVITY_MUTATOR)
        push_frame(&path, named_frame(recorder, FRAME_WAIT, activity_wait_text(sample->wait)));
    else if (sample->in_kernel)
        push_frame(&path, recorder_marker(recorder, FRAME_KERNEL));

    uint32_t frames[LONGEST_PATH];
    for (size_t i = 0; i < path.count; i++)
        frames[i] = (uint32_t)path.frames[i];
    struct stack stack = {
        .activity = activity, .frames = frames, .depth = path.count, .weight = weight};
    return profile_add_stack(&recorder->profile, stack);
}
