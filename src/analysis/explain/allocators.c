#include "analysis/explain/allocators.h"

#include <math.h>

#include "analysis/explain/finder.h"
#include "ghc-perf/analysis/by_origin.h"
#include "ghc-perf/analysis/call_tree.h"
#include "ghc-perf/results/units.h"

#define NEGLIGIBLE_SHARE 0.01
#define UNDER " under "
enum { LEAST_DEVIATIONS = 3 };

/* Returns the leaf, with the nearest caller that is another function. The caller frees the text. */
static char *allocator_of(const struct profile *profile, struct stack stack, bool by_origin,
                          const struct interner *moved)
{
    AUTO_FREE char *leaf =
        frame_text_across_builds(profile_frame(profile, stack_leaf(stack)), by_origin);
    if (interner_find(moved, span_of(leaf)) != NOT_INTERNED)
        return TAKE(leaf);
    for (size_t depth = stack.depth - 1; depth-- > 0;) {
        const struct frame *frame = profile_frame(profile, stack.frames[depth]);
        AUTO_FREE char *caller = frame_text_across_builds(frame, by_origin);
        if (frame->module && frame->name && !equal(caller, leaf))
            return xasprintf("%s" UNDER "%s", leaf, caller);
    }
    return TAKE(leaf);
}

/*
 * The runtime's own count of a run's bytes is exact, so the profile is scaled to it. The functions
 * in MOVED are counted without their callers.
 */
static struct tally allocators_of(const struct evidence *side, bool by_origin,
                                  const struct interner *moved)
{
    const struct profile *profile = &side->profiles[PROFILE_OF_ALLOCATION].profile;
    double scale = side->figures.allocated / profile_total_weight(profile);
    if (!isfinite(scale))
        scale = 1 / fmax((double)pool_runs(side->profiles[PROFILE_OF_ALLOCATION].pool), 1);
    struct tally bytes = {0};
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, i);
        AUTO_FREE char *name = allocator_of(profile, stack, by_origin, moved);
        tally_add(&bytes, span_of(name), stack.weight * scale);
    }
    return bytes;
}

/* Two samplings of one program differ too, so a change must stand clear of that. */
static void drop_noise(struct byte_changes *changes, const struct evidence *sides)
{
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++) {
        struct byte_change change = changes->items[i];
        double variance = 0;
        for (size_t side = 0; side < 2; side++) {
            double per_sample =
                sides[side].figures.allocated /
                profile_effective_samples(&sides[side].profiles[PROFILE_OF_ALLOCATION].profile);
            variance += isfinite(per_sample)
                            ? per_sample * fmax(side ? change.new : change.base, per_sample)
                            : 0;
        }
        if (fabs(change.new - change.base) > LEAST_DEVIATIONS * sqrt(variance))
            changes->items[kept++] = change;
        else
            free(change.name);
    }
    changes->count = kept;
}

static void compare_allocators(struct explanation *explanation, bool by_origin,
                               const struct interner *moved)
{
    const struct evidence *sides = explanation->sides;
    AUTO(tally_deinit) struct tally base = allocators_of(&sides[0], by_origin, moved);
    AUTO(tally_deinit) struct tally new = allocators_of(&sides[1], by_origin, moved);
    byte_changes_deinit(&explanation->allocators);
    byte_changes_init(&explanation->allocators, &base, &new);
    drop_noise(&explanation->allocators, sides);
}

/* Finds the functions that lost one caller and gained another, as when that was renamed. */
static void find_moved(const struct byte_changes *changes, struct interner *moved)
{
    AUTO(interner_deinit) struct interner lost_a_caller = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < changes->count; i++) {
            const struct byte_change *change = &changes->items[i];
            struct span rest = span_of(change->name);
            struct span function;
            span_split(&rest, UNDER, &function);
            if (pass == 0 && change->new == 0)
                interner_add(&lost_a_caller, function);
            if (pass == 1 && change->base == 0 &&
                interner_find(&lost_a_caller, function) != NOT_INTERNED)
                interner_add(moved, function);
        }
    }
}

void explanation_compare_allocation(struct explanation *explanation)
{
    const struct evidence *sides = explanation->sides;
    for (size_t i = 0; i < 2; i++) {
        const struct pool *pool = sides[i].profiles[PROFILE_OF_ALLOCATION].pool;
        if (!pool)
            return;
        /* A very short run is sampled poorly, but beside a far larger one that changes nothing. */
        bool is_negligible =
            sides[i].figures.allocated < NEGLIGIBLE_SHARE * sides[1 - i].figures.allocated;
        if (!is_negligible &&
            profile_misses_total(&sides[i].profiles[PROFILE_OF_ALLOCATION].profile,
                                 pool_sum(pool, METRIC_ALLOCATED)))
            return;
    }
    bool by_origin = !profile_lacks_origins(&sides[0].profiles[PROFILE_OF_ALLOCATION].profile) &&
                     !profile_lacks_origins(&sides[1].profiles[PROFILE_OF_ALLOCATION].profile);
    AUTO(interner_deinit) struct interner moved = {0};
    compare_allocators(explanation, by_origin, &moved);
    find_moved(&explanation->allocators, &moved);
    compare_allocators(explanation, by_origin, &moved);
}

const struct byte_change *excess_at(const struct byte_changes *changes, size_t rank, bool of_new,
                                    double whole_excess)
{
    if (rank >= changes->count || rank >= MOST_NAMED)
        return NULL;
    const struct byte_change *change = &changes->items[of_new ? rank : changes->count - 1 - rank];
    double excess = of_new ? change->new - change->base : change->base - change->new;
    return excess > LEAST_SHARE_NAMED * whole_excess ? change : NULL;
}

bool describe_allocators(struct strbuf *text, const struct explanation *explanation,
                         const struct evidence *larger)
{
    const struct evidence *sides = explanation->sides;
    double excess = fabs(sides[1].figures.allocated - sides[0].figures.allocated);
    const struct byte_change *change;
    size_t rank = 0;
    for (; (change = excess_at(&explanation->allocators, rank, larger == &sides[1], excess));
         rank++) {
        AUTO_FREE char *bytes = human_value(fabs(change->new - change->base), UNIT_BYTES);
        strbuf_printf(text, "%s%s (+%s)", rank ? ", " : "Its extra bytes come from ", change->name,
                      bytes);
    }
    strbuf_puts(text, rank ? ". " : "");
    return rank > 0;
}
