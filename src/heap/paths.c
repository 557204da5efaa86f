#include "heap/paths.h"

enum {
    /* A path that is this deep keeps its first steps, a gap, and its last two. */
    MOST_DEPTH = 14,
    KEPT_DEPTH = 5,
    /*
     * A large program has millions of paths.
     * Once we know this many steps, new paths are shorter.
     */
    MOST_STEPS = 1 << 16,
    MOST_DEPTH_WHEN_FULL = 5,
    KEPT_DEPTH_WHEN_FULL = 2,
};

void paths_init(struct paths *paths, uint32_t gap_class)
{
    *paths = (struct paths){.gap_class = gap_class};
    ARRAY_PUSH(paths->nodes, (struct path_node){.class = NOT_INTERNED});
}

void paths_deinit(struct paths *paths)
{
    free(paths->nodes.items);
    word_map_deinit(&paths->steps);
}

static uint32_t add_node(struct paths *paths, uint32_t from, uint32_t class)
{
    uint32_t number = (uint32_t)paths->nodes.count;
    struct path_node parent = paths->nodes.items[from];
    ARRAY_PUSH(paths->nodes, (struct path_node){.parent = from,
                                                .class = class,
                                                .depth = parent.depth + 1,
                                                .holder = from ? parent.holder : number});
    return number;
}

/* Returns the node on the path to FROM that the same step led to, or NO_PATH. */
static uint32_t earlier_step(const struct paths *paths, uint32_t from, uint32_t class)
{
    const struct path_node *nodes = paths->nodes.items;
    if (nodes[from].class == class)
        return from;
    for (uint32_t node = from; node; node = nodes[node].parent)
        if (nodes[node].class == class && nodes[nodes[node].parent].class == nodes[from].class)
            return node;
    return NO_PATH;
}

/* Returns the node of a shorter path that ends in the same class as that to FROM. */
static uint32_t shorten(struct paths *paths, uint32_t from, uint32_t kept_depth)
{
    uint32_t kept = from;
    while (paths->nodes.items[kept].depth > kept_depth)
        kept = paths->nodes.items[kept].parent;
    for (uint32_t node = kept; node; node = paths->nodes.items[node].parent)
        if (paths->nodes.items[node].class == paths->gap_class)
            kept = node;
    uint32_t class = paths->nodes.items[from].class;
    return paths_step(paths, paths_step(paths, kept, paths->gap_class), class);
}

uint32_t paths_add_step(struct paths *paths, uint32_t from, uint32_t class)
{
    bool is_full = paths->steps.count > MOST_STEPS;
    uint32_t node = earlier_step(paths, from, class);
    if (!node && paths->nodes.items[from].depth >= (is_full ? MOST_DEPTH_WHEN_FULL : MOST_DEPTH) &&
        class != paths->gap_class && paths->nodes.items[from].class != paths->gap_class &&
        paths->nodes.items[paths->nodes.items[from].parent].class != paths->gap_class)
        node = paths_step(paths, shorten(paths, from, is_full ? KEPT_DEPTH_WHEN_FULL : KEPT_DEPTH),
                          class);
    if (!node)
        node = add_node(paths, from, class);
    word_map_add(&paths->steps, (uint64_t)from << 32 | class, node);
    return node;
}

uint32_t paths_step_to_frame(struct paths *paths, uint32_t from, uint32_t class)
{
    uint32_t node = paths_step(paths, from, class);
    if (paths->nodes.items[node].depth == 2)
        paths->nodes.items[node].holder = node;
    return node;
}
