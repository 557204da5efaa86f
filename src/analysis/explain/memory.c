#include "analysis/explain/memory.h"

#include <math.h>

#include "ghc-perf/analysis/by_origin.h"
#include "ghc-perf/analysis/call_tree.h"
#include "ghc-perf/results/units.h"

/* One side must have this many times the bytes of the other for a finding. */
#define LEAST_RATIO 1.1
/* A function or a class is named if it has this share of the excess. */
#define LEAST_SHARE_NAMED 0.1
enum { MOST_NAMED = 3, LEAST_DEVIATIONS = 3 };

#define HEAP_NEXT_STEP                                                                             \
    "Make the code that builds them strict if they are thunks, or let their holder go sooner; "    \
    "'ghc-perf heap --all' shows every path."

/* Returns the leaf, with the nearest caller that is another function. The caller frees the text. */
static char *allocator_of(const struct profile *profile, struct stack stack, bool by_origin)
{
    AUTO_FREE char *leaf =
        frame_text_across_builds(profile_frame(profile, stack_leaf(stack)), by_origin);
    for (size_t depth = stack.depth - 1; depth-- > 0;) {
        const struct frame *frame = profile_frame(profile, stack.frames[depth]);
        AUTO_FREE char *caller = frame_text_across_builds(frame, by_origin);
        if (frame->module && frame->name && !equal(caller, leaf))
            return xasprintf("%s under %s", leaf, caller);
    }
    return TAKE(leaf);
}

/* The runtime's own count of a run's bytes is exact, so the profile is scaled to it. */
static struct tally allocators_of(const struct evidence *side, bool by_origin)
{
    const struct profile *profile = &side->allocation.profile;
    double scale = side->allocated / profile_total_weight(profile);
    if (!isfinite(scale))
        scale = 1 / fmax((double)pool_runs(side->allocation.pool), 1);
    struct tally bytes = {0};
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, i);
        AUTO_FREE char *name = allocator_of(profile, stack, by_origin);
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
                sides[side].allocated / profile_effective_samples(&sides[side].allocation.profile);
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

void explanation_compare_allocation(struct explanation *explanation)
{
    const struct evidence *sides = explanation->sides;
    for (size_t i = 0; i < 2; i++) {
        const struct pool *pool = sides[i].allocation.pool;
        if (!pool ||
            profile_misses_total(&sides[i].allocation.profile, pool_sum(pool, METRIC_ALLOCATED)))
            return;
    }
    bool by_origin = !profile_lacks_origins(&sides[0].allocation.profile) &&
                     !profile_lacks_origins(&sides[1].allocation.profile);
    AUTO(tally_deinit) struct tally base = allocators_of(&sides[0], by_origin);
    AUTO(tally_deinit) struct tally new = allocators_of(&sides[1], by_origin);
    byte_changes_init(&explanation->allocators, &base, &new);
    drop_noise(&explanation->allocators, sides);
}

/*
 * Returns the change of that RANK by the excess of one side, or NULL if it is not worth a mention.
 */
static const struct byte_change *excess_at(const struct byte_changes *changes, size_t rank,
                                           bool of_new, double whole_excess)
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
    double excess = fabs(sides[1].allocated - sides[0].allocated);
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

static void add_finding(struct explanation *explanation, const char *id, const struct strbuf *text,
                        const char *next)
{
    ARRAY_PUSH(explanation->findings,
               (struct finding){.id = id,
                                .text = span_dup(span_trim(strbuf_span(text))),
                                .next = xstrdup(next)});
}

/* Starts a finding's text with how much more one side has. */
static void add_excess(struct strbuf *text, const char *name, const char *verb, double more,
                       double less)
{
    AUTO_FREE char *more_text = human_value(more, UNIT_BYTES);
    AUTO_FREE char *less_text = human_value(less, UNIT_BYTES);
    AUTO_FREE char *ratio = human_ratio(more, less);
    strbuf_printf(text, "%s %s %s against %s (%s). ", name, verb, more_text, less_text, ratio);
}

/* Allocation that costs time has a finding of its own, which names the same functions. */
static void add_allocation_finding(struct explanation *explanation)
{
    const struct evidence *sides = explanation->sides;
    const struct evidence *larger = &sides[sides[1].allocated > sides[0].allocated];
    double less = fmin(sides[0].allocated, sides[1].allocated);
    for (size_t i = 0; i < explanation->findings.count; i++)
        if (equal(explanation->findings.items[i].id, "allocation"))
            return;
    if (!(larger->allocated > LEAST_RATIO * less))
        return;
    AUTO_STRBUF(text);
    add_excess(&text, larger->name, "allocates", larger->allocated, less);
    if (describe_allocators(&text, explanation, larger))
        add_finding(explanation, "allocation-growth", &text, ALLOCATION_NEXT_STEP);
}

static void add_class(struct strbuf *text, const struct heap_class *class, const char *name,
                      double excess, const struct heap_class *before)
{
    AUTO_FREE char *bytes = human_value(excess, UNIT_BYTES);
    AUTO_FREE char *holders = heap_growth_holders(class, excess, before);
    strbuf_printf(text, "It has %s more of %s%s. ", bytes, name, holders);
}

static double live_bytes(const struct heap_profile *profile)
{
    return heap_profile_census(profile, HEAP_DESCRIBED)->live_bytes;
}

static struct error *compare_heaps(struct explanation *explanation, const struct side *sides)
{
    AUTO(heap_difference_deinit) struct heap_difference difference;
    TRY(heap_difference_init(&difference, &sides[0].results, explanation->sides[0].heap,
                             &sides[1].results, explanation->sides[1].heap));
    explanation->classes = difference.classes;
    difference.classes = (struct byte_changes){0};
    if (difference.is_mixed)
        strvec_add(&explanation->warnings, MIXED_HEAPS_WARNING);
    bool of_new = live_bytes(&difference.new) > live_bytes(&difference.base);
    const struct heap_profile *larger = of_new ? &difference.new : &difference.base;
    const struct heap_profile *smaller = of_new ? &difference.base : &difference.new;
    double less = live_bytes(smaller);
    if (live_bytes(larger) <= LEAST_RATIO * less)
        return NULL;
    AUTO_STRBUF(text);
    add_excess(&text, explanation->sides[of_new].name, "keeps alive", live_bytes(larger), less);
    const struct byte_change *change;
    for (size_t rank = 0;
         (change = excess_at(&explanation->classes, rank, of_new, live_bytes(larger) - less));
         rank++)
        add_class(&text, heap_class_lasting_as(larger, change->name), change->name,
                  fabs(change->new - change->base), heap_class_lasting_as(smaller, change->name));
    add_finding(explanation, "heap-growth", &text, HEAP_NEXT_STEP);
    return NULL;
}

/* A heap that is explained alone is held against its own earlier census. */
static struct error *explain_one_heap(struct explanation *explanation, const struct side *side)
{
    AUTO(heap_profile_deinit) struct heap_profile profile;
    TRY(heap_profile_load(&profile, &side->results, explanation->sides[0].heap));
    const struct heap_census *baseline = heap_profile_census(&profile, HEAP_BASELINE);
    if (!baseline || live_bytes(&profile) <= LEAST_RATIO * baseline->live_bytes)
        return NULL;
    AUTO_STRBUF(text);
    AUTO_FREE char *when = xasprintf("From %.2f s to %.2f s, the live heap", baseline->seconds,
                                     heap_profile_census(&profile, HEAP_DESCRIBED)->seconds);
    add_excess(&text, when, "grew to", live_bytes(&profile), baseline->live_bytes);
    AUTO(heap_order_deinit) struct heap_order order = heap_classes_by_growth(&profile);
    for (size_t rank = 0; rank < order.count && rank < MOST_NAMED; rank++) {
        const struct heap_class *class = &profile.classes.items[order.items[rank]];
        if (class->growth > LEAST_SHARE_NAMED * (live_bytes(&profile) - baseline->live_bytes))
            add_class(&text, class, class->name, class->growth, NULL);
    }
    add_finding(explanation, "heap-growth", &text, HEAP_NEXT_STEP);
    return NULL;
}

struct error *explanation_add_memory_findings(struct explanation *explanation,
                                              const struct side *sides)
{
    if (explanation->side_count == 1)
        return explanation->sides[0].heap ? explain_one_heap(explanation, sides) : NULL;
    add_allocation_finding(explanation);
    if (explanation->sides[0].heap && explanation->sides[1].heap)
        return compare_heaps(explanation, sides);
    return NULL;
}
