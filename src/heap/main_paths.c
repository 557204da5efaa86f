#include "heap/main_paths.h"

#include "ghc-perf/base/sorted.h"
#include "ghc-perf/ghc/stg/storage.h"

enum {
    MOST_PATHS_OF_CLASS = 5,
    LEAST_SHARE_DIVISOR = 2000, /* A path is told if it has that part of the heap. */
    /*
     * The most steps that are kept between the object and the gap, and between that and the holder.
     */
    MOST_NEAR_OBJECT = 5,
    MOST_NEAR_HOLDER = 2,
};

/* A further step is kept if the paths that have it are this share of those that were merged. */
#define LEAST_AGREEMENT 0.6

/* A node at which objects were counted. */
struct candidate {
    uint64_t key; /* What the candidates are sorted by. */
    uint32_t node;
};

/* Neighbouring candidates. */
struct selection {
    struct candidate *items;
    size_t count;
    uint64_t words;
};

/* The selection that agrees on so many steps at each end. */
struct merged_path {
    struct selection selection;
    uint32_t near_object, near_holder;
};

#define NO_STEP UINT64_MAX

static const struct path_node *node_at(const struct paths *paths, uint32_t node)
{
    return &paths->nodes.items[node];
}

static uint32_t ancestor(const struct paths *paths, uint32_t node, uint32_t steps)
{
    while (steps--)
        node = node_at(paths, node)->parent;
    return node;
}

/* The number of steps that lie between the object at NODE and its holder. */
static uint32_t steps_between(const struct paths *paths, uint32_t node)
{
    uint32_t distance =
        node_at(paths, node)->depth - node_at(paths, node_at(paths, node)->holder)->depth;
    return distance ? distance - 1 : 0;
}

/* Returns the candidates from the index FIRST on that share one key. */
static struct selection run_at(const struct paths *paths, struct selection all, size_t first)
{
    struct selection run = {.items = all.items + first};
    for (; first + run.count < all.count && run.items[run.count].key == run.items[0].key;
         run.count++)
        run.words += node_at(paths, run.items[run.count].node)->words;
    return run;
}

/* Sorts the selection, and returns its heaviest part that shares a key other than NO_STEP. */
static struct selection heaviest_run(const struct paths *paths, struct selection all)
{
    struct selection heaviest = {0};
    sort_by_first_field(all.items, all.count, sizeof *all.items);
    for (size_t first = 0; first < all.count && all.items[first].key != NO_STEP;) {
        struct selection run = run_at(paths, all, first);
        heaviest = run.words > heaviest.words ? run : heaviest;
        first += run.count;
    }
    return heaviest;
}

/* Returns the paths that agree on one more step, at the object's end or else at the holder's. */
static struct selection agree_on_next(const struct paths *paths, struct merged_path merged,
                                      bool at_object)
{
    for (size_t i = 0; i < merged.selection.count; i++) {
        struct candidate *candidate = &merged.selection.items[i];
        uint32_t between = steps_between(paths, candidate->node);
        uint32_t steps = at_object ? merged.near_object + 1 : between - merged.near_holder;
        candidate->key = NO_STEP;
        if (merged.near_object + merged.near_holder < between)
            candidate->key = node_at(paths, ancestor(paths, candidate->node, steps))->class;
        if (candidate->key == paths->gap_class)
            candidate->key = NO_STEP;
    }
    return heaviest_run(paths, merged.selection);
}

/* Returns the paths that have no steps but those agreed on. */
static struct selection without_gap(const struct paths *paths, struct merged_path merged)
{
    for (size_t i = 0; i < merged.selection.count; i++) {
        struct candidate *candidate = &merged.selection.items[i];
        bool is_whole =
            steps_between(paths, candidate->node) == merged.near_object + merged.near_holder;
        candidate->key = is_whole ? 0 : NO_STEP;
    }
    return heaviest_run(paths, merged.selection);
}

/* Merges the paths that have the heaviest holder among ALL, and its heaviest direct one. */
static struct merged_path merge(const struct paths *paths, struct selection all)
{
    for (size_t i = 0; i < all.count; i++) {
        const struct path_node *node = node_at(paths, all.items[i].node);
        all.items[i].key = (uint64_t)node->holder << 32 | node_at(paths, node->parent)->class;
    }
    struct merged_path merged = {.selection = heaviest_run(paths, all)};
    double least = LEAST_AGREEMENT * (double)merged.selection.words;
    while (merged.near_object < MOST_NEAR_OBJECT) {
        struct selection next = agree_on_next(paths, merged, true);
        if ((double)next.words < least)
            break;
        merged.selection = next;
        merged.near_object++;
    }
    while (merged.near_holder < MOST_NEAR_HOLDER) {
        struct selection next = agree_on_next(paths, merged, false);
        if ((double)next.words < least)
            break;
        merged.selection = next;
        merged.near_holder++;
    }
    struct selection whole = without_gap(paths, merged);
    if ((double)whole.words >= least)
        merged.selection = whole;
    return merged;
}

static struct heap_path path_of(const struct paths *paths, struct merged_path merged,
                                const struct heap_profile *profile)
{
    const struct heap_class *classes = profile->classes.items;
    uint32_t agreed = merged.near_object + merged.near_holder;
    uint32_t node = merged.selection.items[0].node;
    for (size_t i = 1; i < merged.selection.count && steps_between(paths, node) == agreed; i++)
        node = merged.selection.items[i].node;
    uint32_t holder = node_at(paths, node)->holder;
    uint32_t between = steps_between(paths, node);
    struct heap_path path = {.bytes = (double)(merged.selection.words * STG_WORD),
                             .freed =
                                 (double)(node_at(paths, holder)->words_held_alone * STG_WORD)};
    for (uint32_t step = 0; node; step++, node = node_at(paths, node)->parent) {
        bool is_in_gap = step > merged.near_object && step + merged.near_holder <= between;
        if (node == holder)
            path.holder = (double)path.steps.count;
        if (!is_in_gap)
            strvec_add(&path.steps, classes[node_at(paths, node)->class].name);
        else if (step == merged.near_object + 1)
            strvec_add(&path.steps, classes[paths->gap_class].name);
    }
    return path;
}

/*
 * ALL are the candidates of one class.
 * Those of each path are taken out before the next is found.
 */
static void export_class(const struct paths *paths, struct selection all, uint64_t least_words,
                         struct heap_profile *profile)
{
    struct heap_class *class = &profile->classes.items[all.items[0].key];
    while (all.words > least_words && class->paths.count < MOST_PATHS_OF_CLASS) {
        struct merged_path merged = merge(paths, all);
        struct selection taken = merged.selection;
        if (taken.words <= least_words)
            break;
        ARRAY_PUSH(class->paths, path_of(paths, merged, profile));
        size_t after = all.count - (size_t)(taken.items - all.items) - taken.count;
        memmove(taken.items, taken.items + taken.count, after * sizeof *taken.items);
        all.count -= taken.count;
        all.words -= taken.words;
    }
    heap_class_sort_paths(class);
}

void main_paths_export(const struct paths *paths, uint64_t live_words, struct heap_profile *profile)
{
    AUTO_FREE struct candidate *candidates = xcalloc(paths->nodes.count, sizeof *candidates);
    struct selection all = {.items = candidates};
    for (uint32_t node = 1; node < paths->nodes.count; node++)
        if (node_at(paths, node)->words)
            candidates[all.count++] = (struct candidate){node_at(paths, node)->class, node};
    sort_by_first_field(candidates, all.count, sizeof *candidates);
    for (size_t first = 0; first < all.count;) {
        struct selection of_class = run_at(paths, all, first);
        first += of_class.count;
        export_class(paths, of_class, live_words / LEAST_SHARE_DIVISOR, profile);
    }
}
