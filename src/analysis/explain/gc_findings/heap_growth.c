/* One side needs more memory than the other, or a heap grew while it was watched. */
#include "analysis/explain/allocators.h"
#include "analysis/explain/gc_findings/heap_evidence.h"

/* One saved census must have this many times the bytes of the other for a finding. */
#define LEAST_RATIO 1.1
/* The peak of a timed command depends on when it collects, and so is a rougher figure. */
#define LEAST_RATIO_OF_PEAKS 1.5

static void add_class(struct finding_draft *draft, const struct heap_class *class, const char *name,
                      double excess, const struct heap_class *before)
{
    AUTO_FREE char *holders = heap_growth_holders(class, excess, before);
    draft_say(draft, "It has %s more of %s%s. ", shown(draft, excess, UNIT_BYTES), name, holders);
}

/* A heap that is explained alone is held against its own earlier census. */
static bool describe_growth_within_run(struct finding_draft *draft)
{
    const struct heap_profile *profile = &draft->slow->heap;
    /* Most programs build their data as they go, so this is news only in a profile of the heap. */
    if (!draft->slow->heap_batch || draft->slow->setup)
        return false;
    const struct heap_census *baseline = heap_profile_census(profile, HEAP_BASELINE);
    const struct heap_census *peak = heap_profile_census(profile, HEAP_DESCRIBED);
    if (!baseline || peak->live_bytes <= LEAST_RATIO * baseline->live_bytes)
        return false;
    AUTO_FREE char *lead =
        xasprintf("From %.2f s to %.2f s, the live heap grew to", baseline->seconds, peak->seconds);
    draft_add_figure(draft, lead, peak->live_bytes, baseline->live_bytes, UNIT_BYTES);
    AUTO(heap_order_deinit) struct heap_order order = heap_classes_by_growth(profile);
    for (size_t rank = 0; rank < order.count && rank < MOST_NAMED; rank++) {
        const struct heap_class *class = &profile->classes.items[order.items[rank]];
        if (class->growth > LEAST_SHARE_NAMED * (peak->live_bytes - baseline->live_bytes))
            add_class(draft, class, class->name, class->growth, NULL);
    }
    return true;
}

/* A large heap is worth a word even where it costs no time. */
static bool describe_large_heap(struct finding_draft *draft)
{
    if (!draft->slow->heap_batch || draft->heap_is_explained || draft->heap_is_described ||
        !(extra_live_bytes(draft) > LARGE_HEAP))
        return false;
    draft_add_live_bytes(draft);
    draft_add_largest_class(draft);
    return true;
}

static const struct evidence *smaller_side(const struct finding_draft *draft)
{
    return draft->explanation->larger == draft->slow ? draft->fast : draft->slow;
}

static bool has_more_alive(const struct finding_draft *draft)
{
    const struct evidence *larger = draft->explanation->larger;
    const struct evidence *smaller = smaller_side(draft);
    bool are_saved_heaps = larger->heap_batch && smaller->heap_batch && isnan(larger->figures.cpu);
    double least =
        (are_saved_heaps ? LEAST_RATIO : LEAST_RATIO_OF_PEAKS) * evidence_live_bytes(smaller);
    /* With a large nursery, the few major collections may all miss the peak. */
    bool may_miss_peak = nursery_of(&smaller->figures) > evidence_live_bytes(larger);
    return evidence_live_bytes(larger) > least && !may_miss_peak;
}

static bool describe_growth_between_sides(struct finding_draft *draft)
{
    const struct explanation *explanation = draft->explanation;
    const struct evidence *larger = explanation->larger;
    if (!larger || !has_more_alive(draft))
        return false;
    /* Of saved heap profiles, every class that grew is listed, whatever else has been found. */
    bool is_saved_heap = larger->heap_batch && isnan(larger->figures.cpu);
    if (draft->heap_is_explained && larger == draft->slow && !is_saved_heap)
        return false;
    const struct evidence *smaller = smaller_side(draft);
    double more = evidence_live_bytes(larger);
    double less = evidence_live_bytes(smaller);
    AUTO_FREE char *lead = xasprintf("%s keeps alive", larger->name);
    draft_add_figure(draft, lead, more, less, UNIT_BYTES);
    bool of_new = larger == &explanation->sides[1];
    const struct byte_change *change;
    for (size_t rank = 0; (change = excess_at(&explanation->classes, rank, of_new, more - less));
         rank++)
        add_class(draft, heap_class_lasting_as(&larger->heap, change->name), change->name,
                  fabs(change->new - change->base),
                  heap_class_lasting_as(&smaller->heap, change->name));
    return true;
}

static double find_heap_growth(struct finding_draft *draft)
{
    bool applies = draft->alone ? describe_growth_within_run(draft) || describe_large_heap(draft)
                                : describe_growth_between_sides(draft);
    if (!applies)
        return DOES_NOT_APPLY;
    draft->next =
        "If that data is not needed, let its holder go sooner. A heap profile shows every "
        "path that holds it.";
    if (draft->alone || draft->explanation->larger == draft->slow)
        draft_advise_heap(draft);
    draft->is_notable = true;
    return 0;
}

const struct finder heap_growth_finder = {
    .id = "heap-growth",
    .concerns = ANY_CONCERN,
    .find = find_heap_growth,
};

static double find_memory_growth(struct finding_draft *draft)
{
    const struct evidence *larger = draft->explanation->larger;
    if (!larger || has_more_alive(draft))
        return DOES_NOT_APPLY;
    const struct figures *more = &larger->figures;
    const struct figures *less = &smaller_side(draft)->figures;
    if (!(more->memory > less->memory))
        return DOES_NOT_APPLY;
    AUTO_FREE char *lead = xasprintf("%s needs", larger->name);
    draft_add_figure(draft, lead, more->memory, less->memory, UNIT_BYTES);
    draft_add_figure(draft, "Its live data peaks at", evidence_live_bytes(larger),
                     evidence_live_bytes(smaller_side(draft)), UNIT_BYTES);
    draft->next = "Look for memory that it takes outside the Haskell heap, as with malloc or mmap.";
    if (nursery_of(more) > 2 * nursery_of(less)) {
        draft_add_figure(draft, "Between two collections it allocates", nursery_of(more),
                         nursery_of(less), UNIT_BYTES);
        draft_add_figure(draft, "GC's share of its CPU time is", more->gc_share, less->gc_share,
                         UNIT_FRACTION);
        draft->next = "A smaller nursery (-A, -H) needs less memory, and collects more often.";
    } else if (!isnan(more->residency)) {
        draft_say(draft, "That fits other GC flags (-F, -c), a peak between two major collections, "
                         "and memory outside the Haskell heap. ");
        draft->next = HEAP_WOULD_TELL;
    }
    draft->is_notable = true;
    return 0;
}

const struct finder memory_growth_finder = {
    .id = "memory-growth",
    .concerns = ANY_CONCERN,
    .find = find_memory_growth,
};
