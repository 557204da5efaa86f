#include "ghc-perf/analysis/call_tree.h"

#include <math.h>

/* Trees are built by recursion, so their depth is limited. */
enum { DEEPEST_TREE = 1000 };

void profile_totals_init(struct profile_totals *totals, const struct profile *profile)
{
    *totals = (struct profile_totals){0};
    const struct interner *texts = &profile->frames.texts;
    /* For each frame, the last stack in which it was counted, plus one. */
    AUTO_FREE size_t *counted_in = xcalloc(profile->frames.count, sizeof *counted_in);
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, i);
        enum frame_kind root = profile_frame(profile, stack.frames[0])->kind;
        totals->all += stack.weight;
        totals->activities[stack.activity] += stack.weight;
        if (root == FRAME_HASKELL_CALLERS)
            totals->haskell_callers += stack.weight;
        tally_add(&totals->self, interner_span(texts, stack_leaf(stack)), stack.weight);
        for (size_t depth = 0; depth < stack.depth; depth++) {
            uint32_t frame = stack.frames[depth];
            if (counted_in[frame] == i + 1)
                continue;
            counted_in[frame] = i + 1;
            tally_add(&totals->total, interner_span(texts, frame), stack.weight);
            if (profile_frame(profile, frame)->kind == FRAME_TRUNCATED)
                totals->truncated += stack.weight;
        }
    }
}

void profile_totals_deinit(struct profile_totals *totals)
{
    tally_deinit(&totals->self);
    tally_deinit(&totals->total);
}

/* This is Kish's effective sample size. */
double profile_effective_samples(const struct profile *profile)
{
    double squared_weights = profile->quality[QUALITY_SQUARED_WEIGHTS];
    if (squared_weights <= 0)
        return profile->quality[QUALITY_SAMPLES];
    double total = profile_total_weight(profile);
    return total * total / squared_weights;
}

/* This is Agresti and Coull's interval, which does not shrink to nothing at 0% and 100%. */
double profile_share_error(const struct profile *profile, double share)
{
    static const double z_95 = 1.96;
    double samples = profile_effective_samples(profile);
    if (samples <= 0)
        return NAN;
    double adjusted = (share * samples + 2) / (samples + 4);
    return z_95 * sqrt(adjusted * (1 - adjusted) / (samples + 4));
}

bool profile_misses_total(const struct profile *profile, double total)
{
    static const double tolerance = 0.1;
    static const double deviations = 3;
    static const double most_chance = 0.5;
    double chance = fmin(deviations / sqrt(profile_effective_samples(profile)), most_chance);
    double sampled = profile_total_weight(profile);
    if (total <= 0)
        total = sampled + profile->quality[QUALITY_UNSAMPLED];
    return total > 0 && fabs(sampled / total - 1) > fmax(tolerance, chance);
}

/* Whether NAME is that of FRAME or of its origin, with or without the module. */
static bool goes_by(const struct frame *frame, const char *name)
{
    struct frame origin = frame_by_origin(frame);
    AUTO_FREE char *own_text = frame_text_without_place(frame);
    AUTO_FREE char *origin_text = frame_text_without_place(&origin);
    AUTO_FREE char *after_module = xasprintf(".%s", name);
    return equal(own_text, name) || equal(origin_text, name) ||
           span_ends(span_of(own_text), after_module) ||
           span_ends(span_of(origin_text), after_module);
}

uint32_t profile_find_frame(const struct profile *profile, const struct profile_totals *totals,
                            const char *name)
{
    const struct interner *texts = &profile->frames.texts;
    uint32_t exact = interner_find(texts, span_of(name));
    if (exact != NOT_INTERNED)
        return exact;

    AUTO_FREE uint32_t *order = tally_order(&totals->total);
    uint32_t partial = NOT_INTERNED;
    for (size_t i = 0; i < totals->total.weights.count; i++) {
        struct span text = interner_span(&totals->total.names, order[i]);
        if (goes_by(profile_frame(profile, interner_find(texts, text)), name))
            return interner_find(texts, text);
        if (partial == NOT_INTERNED && span_find(text, name))
            partial = interner_find(texts, text);
    }
    return partial;
}

enum direction { TOWARDS_ROOT = -1, TOWARDS_LEAF = 1 };

/* The part of a stack that is not yet in the tree. */
struct path {
    const uint32_t *next;
    size_t remaining;
    double weight;
};

/* Paths that are used up come last. */
static int by_next_frame(const void *a, const void *b)
{
    const struct path *left = a;
    const struct path *right = b;
    uint32_t first = left->remaining ? *left->next : UINT32_MAX;
    uint32_t second = right->remaining ? *right->next : UINT32_MAX;
    if (first == second)
        return 0;
    return first < second ? -1 : 1;
}

/* The paths that go through one node. */
struct branch {
    struct path *paths;
    size_t count;
    double weight;
};

static int heaviest_first(const void *a, const void *b)
{
    const struct branch *left = a;
    const struct branch *right = b;
    if (left->weight == right->weight)
        return by_next_frame(left->paths, right->paths);
    return left->weight > right->weight ? -1 : 1;
}

struct tree_builder {
    struct call_tree *tree;
    enum direction direction;
    double least;
};

/* Adds a node at DEPTH for each distinct next frame of the COUNT PATHS, and the nodes under it. */
static void add_nodes(const struct tree_builder *builder, struct path *paths, size_t count,
                      uint32_t depth)
{
    if (depth == DEEPEST_TREE)
        return;
    ARRAY(struct branch) branches = {0};
    qsort(paths, count, sizeof *paths, by_next_frame);
    for (size_t i = 0; i < count && paths[i].remaining; i++) {
        if (i == 0 || *paths[i].next != *paths[i - 1].next)
            ARRAY_PUSH(branches, (struct branch){.paths = &paths[i]});
        struct branch *branch = &branches.items[branches.count - 1];
        branch->count++;
        branch->weight += paths[i].weight;
    }
    if (branches.count)
        qsort(branches.items, branches.count, sizeof *branches.items, heaviest_first);

    for (size_t i = 0; i < branches.count && branches.items[i].weight >= builder->least; i++) {
        struct branch branch = branches.items[i];
        ARRAY_PUSH(*builder->tree, (struct call_node){*branch.paths->next, depth, branch.weight});
        for (size_t j = 0; j < branch.count; j++) {
            struct path *path = &branch.paths[j];
            path->remaining--;
            if (path->remaining)
                path->next += builder->direction;
        }
        add_nodes(builder, branch.paths, branch.count, depth + 1);
    }
    free(branches.items);
}

void call_tree_of_callees(struct call_tree *tree, const struct profile *profile, double least)
{
    *tree = (struct call_tree){0};
    size_t count = profile_stack_count(profile);
    AUTO_FREE struct path *paths = xcalloc(count, sizeof *paths);
    for (size_t i = 0; i < count; i++) {
        struct stack stack = profile_stack(profile, i);
        paths[i] = (struct path){stack.frames, stack.depth, stack.weight};
    }
    add_nodes(&(struct tree_builder){tree, TOWARDS_LEAF, least}, paths, count, 0);
}

void call_tree_of_callers(struct call_tree *tree, const struct profile *profile, uint32_t frame,
                          double least)
{
    *tree = (struct call_tree){0};
    AUTO_FREE struct path *paths = xcalloc(profile_stack_count(profile), sizeof *paths);
    size_t count = 0;
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        /* The path starts at the innermost call of the function. */
        struct stack stack = profile_stack(profile, i);
        while (stack.depth && stack_leaf(stack) != frame)
            stack.depth--;
        if (stack.depth)
            paths[count++] =
                (struct path){&stack.frames[stack.depth - 1], stack.depth, stack.weight};
    }
    add_nodes(&(struct tree_builder){tree, TOWARDS_ROOT, least}, paths, count, 0);
}

void call_tree_deinit(struct call_tree *tree)
{
    free(tree->items);
}
