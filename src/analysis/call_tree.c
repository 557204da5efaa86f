#include "ghc-perf/analysis/call_tree.h"

#include <math.h>

enum { DEEPEST_TREE = 1000 };

void profile_totals_init(struct profile_totals *totals, const struct profile *profile)
{
    *totals = (struct profile_totals){0};
    AUTO_FREE size_t *last_seen = xcalloc(profile->frames.entries.count, sizeof *last_seen);
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, i);
        totals->all += stack.weight;
        totals->activities[stack.activity] += stack.weight;
        totals->truncated +=
            equal(profile_frame(profile, stack.frames[0]), FRAME_TRUNCATED) ? stack.weight : 0;
        tally_add(&totals->self, interner_span(&profile->frames, stack.frames[stack.depth - 1]),
                  stack.weight);
        for (size_t depth = 0; depth < stack.depth; depth++) {
            if (last_seen[stack.frames[depth]] != i + 1)
                tally_add(&totals->total, interner_span(&profile->frames, stack.frames[depth]),
                          stack.weight);
            last_seen[stack.frames[depth]] = i + 1;
        }
    }
}

void profile_totals_deinit(struct profile_totals *totals)
{
    tally_deinit(&totals->self);
    tally_deinit(&totals->total);
}

double profile_share_error(const struct profile *profile, double share)
{
    /* Agresti and Coull's interval, which does not shrink to nothing at 0% and 100%. */
    double samples = tally_get(&profile->tallies[TALLY_QUALITY], QUALITY_SAMPLES);
    double adjusted = (share * samples + 2) / (samples + 4);
    return samples > 0 ? 1.96 * sqrt(adjusted * (1 - adjusted) / (samples + 4)) : NAN;
}

/* A stack, read from one frame towards its leaf (step 1) or its root (step -1). */
struct path {
    const uint32_t *at;
    size_t left;
    double weight;
};

static int by_next_frame(const void *a, const void *b)
{
    const struct path *left = a;
    const struct path *right = b;
    uint32_t first = left->left ? *left->at : UINT32_MAX;
    uint32_t second = right->left ? *right->at : UINT32_MAX;
    return (first > second) - (first < second);
}

struct branch {
    struct path *paths;
    size_t count;
    double weight;
};

static int heaviest_first(const void *a, const void *b)
{
    const struct branch *left = a;
    const struct branch *right = b;
    return left->weight != right->weight ? (left->weight < right->weight ? 1 : -1)
                                         : by_next_frame(left->paths, right->paths);
}

static void grow(struct call_tree *tree, struct branch trunk, int step, uint32_t depth,
                 double least)
{
    ARRAY(struct branch) branches = {0};
    qsort(trunk.paths, trunk.count, sizeof *trunk.paths, by_next_frame);
    for (size_t i = 0; i < trunk.count && trunk.paths[i].left; i++) {
        if (!i || *trunk.paths[i].at != *trunk.paths[i - 1].at)
            ARRAY_PUSH(branches, (struct branch){&trunk.paths[i]});
        branches.items[branches.count - 1].count++;
        branches.items[branches.count - 1].weight += trunk.paths[i].weight;
    }
    if (branches.count)
        qsort(branches.items, branches.count, sizeof *branches.items, heaviest_first);
    for (size_t i = 0;
         i < branches.count && branches.items[i].weight >= least && depth < DEEPEST_TREE; i++) {
        struct branch branch = branches.items[i];
        ARRAY_PUSH(*tree, (struct call_node){*branch.paths->at, depth, branch.weight});
        for (size_t j = 0; j < branch.count; j++)
            branch.paths[j].at += --branch.paths[j].left ? step : 0;
        grow(tree, branch, step, depth + 1, least);
    }
    free(branches.items);
}

void call_tree_of_callees(struct call_tree *tree, const struct profile *profile, double least)
{
    *tree = (struct call_tree){0};
    AUTO_FREE struct path *paths = xcalloc(profile_stack_count(profile), sizeof *paths);
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, i);
        paths[i] = (struct path){stack.frames, stack.depth, stack.weight};
    }
    grow(tree, (struct branch){paths, profile_stack_count(profile)}, 1, 0, least);
}

void call_tree_of_callers(struct call_tree *tree, const struct profile *profile, uint32_t frame,
                          double least)
{
    *tree = (struct call_tree){0};
    AUTO_FREE struct path *paths = xcalloc(profile_stack_count(profile), sizeof *paths);
    size_t count = 0;
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, i);
        while (stack.depth && stack.frames[stack.depth - 1] != frame)
            stack.depth--;
        if (stack.depth)
            paths[count++] =
                (struct path){&stack.frames[stack.depth - 1], stack.depth, stack.weight};
    }
    grow(tree, (struct branch){paths, count}, -1, 0, least);
}

void call_tree_deinit(struct call_tree *tree)
{
    free(tree->items);
}
