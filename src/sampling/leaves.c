#include "sampling/leaves.h"

/* A file's DWARF is read only if the file has this share of the self weight. */
#define LEAST_SHARE_FOR_LINES 0.01

/* The bytes of these two are names in tallies, so they have no padding. */
struct leaf {
    uint64_t address;
    uint64_t function;
};

struct leaf_in_stack {
    uint32_t leaf, stack;
};

void leaves_deinit(struct leaves *leaves)
{
    tally_deinit(&leaves->weights);
    tally_deinit(&leaves->in_stacks);
}

void leaves_add(struct leaves *leaves, uint32_t stack, uint32_t function, uint64_t address,
                double weight)
{
    struct leaf leaf = {.address = address, .function = function};
    uint32_t id =
        tally_add(&leaves->weights, (struct span){(const char *)&leaf, sizeof leaf}, weight);
    struct leaf_in_stack pair = {.leaf = id, .stack = stack};
    tally_add(&leaves->in_stacks, (struct span){(const char *)&pair, sizeof pair}, weight);
}

static const struct leaf *leaf_at(const struct tally *tally, uint32_t index)
{
    return (const void *)interner_text(&tally->names, index);
}

/* For each object, whether its DWARF is worth reading. The caller frees the array. */
static bool *choose_objects(const struct tally *leaves, const struct functions *functions,
                            size_t object_count)
{
    AUTO_FREE double *weights = xcalloc(object_count, sizeof *weights);
    double all = 0;
    for (uint32_t i = 0; i < leaves->weights.count; i++) {
        const struct function *function = &functions->items.items[leaf_at(leaves, i)->function];
        weights[function->object] += leaves->weights.items[i];
        all += leaves->weights.items[i];
    }
    bool *chosen = xcalloc(object_count, sizeof *chosen);
    for (size_t i = 0; i < object_count; i++)
        chosen[i] = weights[i] > 0 && weights[i] >= all * LEAST_SHARE_FOR_LINES;
    return chosen;
}

/* Returns the number of the leaf's line in the profile, or NOT_INTERNED if it has none. */
static uint32_t add_line(struct profile *profile, const struct function *function,
                         const struct objects *objects, uint64_t address, double weight)
{
    AUTO(source_line_deinit)
    struct source_line line = {.place = function_line_at(function, objects, address)};
    if (!line.place.file)
        return NOT_INTERNED;
    line.function = frame_text_without_place(&function->frame);
    AUTO_FREE char *text = source_line_text(&line);
    return profile_add_line(profile, text, &line, weight);
}

static void add_lines(struct profile *profile, const struct leaves *leaves,
                      const struct functions *functions, const struct objects *objects,
                      const bool *chosen)
{
    const struct tally *self = &leaves->weights;
    AUTO_FREE uint32_t *lines = xcalloc(self->weights.count, sizeof *lines);
    for (uint32_t i = 0; i < self->weights.count; i++) {
        const struct leaf *leaf = leaf_at(self, i);
        const struct function *function = &functions->items.items[leaf->function];
        lines[i] = NOT_INTERNED;
        if (chosen[function->object])
            lines[i] = add_line(profile, function, objects, leaf->address, self->weights.items[i]);
    }

    const struct tally *pairs = &leaves->in_stacks;
    for (uint32_t i = 0; i < pairs->weights.count; i++) {
        const struct leaf_in_stack *pair = (const void *)interner_text(&pairs->names, i);
        struct stack_line part = {pair->stack, lines[pair->leaf], pairs->weights.items[i]};
        if (part.line != NOT_INTERNED)
            profile_add_stack_line(profile, part);
    }
}

/* Functions with the same text share a frame, which gets a place only if they all agree on it. */
static void add_places(struct profile *profile, const struct functions *functions,
                       const uint32_t *function_frames, const struct objects *objects,
                       const bool *chosen)
{
    AUTO_FREE bool *seen = xcalloc(profile->frames.count, sizeof *seen);
    for (size_t i = 0; i < functions->items.count; i++) {
        const struct function *function = &functions->items.items[i];
        uint32_t id = function_frames[i];
        if (id == NOT_INTERNED || function->object == NOT_INTERNED || function->frame.place.file)
            continue;
        AUTO(place_deinit) struct place place = {0};
        if (chosen[function->object])
            place = function_place(function, objects);
        struct frame *frame = &profile->frames.items[id];
        if (!seen[id] && !frame->place.file)
            frame->place = place_copy(place);
        else if (!place_equal(frame->place, place))
            place_deinit(&frame->place);
        seen[id] = true;
    }
}

void leaves_add_lines(struct profile *profile, const struct leaves *leaves,
                      const struct functions *functions, const uint32_t *function_frames,
                      const struct objects *objects)
{
    AUTO_FREE bool *chosen = choose_objects(&leaves->weights, functions, objects->items.count);
    add_lines(profile, leaves, functions, objects, chosen);
    add_places(profile, functions, function_frames, objects, chosen);
}
