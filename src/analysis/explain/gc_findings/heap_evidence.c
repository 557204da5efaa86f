#include "analysis/explain/gc_findings/heap_evidence.h"

#define LEAST_SHARE_OF_GUESS 0.1
/* What has gone by the peak must have been this share of its own census. */
#define LEAST_SHARE_OF_CENSUS 0.5
/* These are shares of the extra live data. */
#define LEAST_SHARE_OF_CLASS 0.1
#define LEAST_SHARE_OF_THUNKS 0.25

double extra_live_bytes(const struct finding_draft *draft)
{
    double before = evidence_live_bytes(draft->fast);
    if (draft->alone)
        before = 0;
    else if (draft->explanation->larger != draft->slow)
        return NAN;
    return evidence_live_bytes(draft->slow) - before;
}

bool differ_in_collector_only(const struct finding_draft *draft)
{
    if (draft->alone)
        return false;
    const struct pool *pools[] = {draft->slow->pool, draft->fast->pool};
    bool is_nonmoving[2];
    for (size_t i = 0; i < COUNT_OF(pools); i++)
        is_nonmoving[i] =
            strstr(or_empty(pool_context(pools[i], KEY_RTS_FLAGS)), "--nonmoving-gc") != NULL;
    return is_nonmoving[0] != is_nonmoving[1] && !draft->explanation->other_arguments &&
           pools_agree(pools[0], pools[1], KEY_EXECUTABLE_ID);
}

static const struct heap_class *counterpart(const struct finding_draft *draft,
                                            const struct heap_class *class)
{
    return heap_class_lasting_as(&draft->fast->heap, class->lasting_name);
}

double extra_bytes_of(const struct finding_draft *draft, const struct heap_class *class)
{
    const struct heap_class *before = counterpart(draft, class);
    return class->bytes - (before ? before->bytes : 0);
}

static double bytes_in(const struct heap_profile *heap, const struct heap_census *census,
                       enum heap_kind kind)
{
    double bytes = 0;
    for (size_t i = 0; i < census->shares.count; i++)
        if (heap->classes.items[census->shares.items[i].class].kind == kind)
            bytes += census->shares.items[i].bytes;
    return bytes;
}

double bytes_before_peak(const struct finding_draft *draft, enum heap_kind kind, double least_share)
{
    const struct heap_profile *heap = &draft->slow->heap;
    double extra = extra_live_bytes(draft);
    if (!draft->slow->heap_batch || !(extra > LEAST_LIVE_BYTES))
        return 0;
    double most = 0;
    const struct heap_census *peak = heap_profile_census(heap, HEAP_DESCRIBED);
    for (const struct heap_census *census = heap->censuses.items; census < peak; census++) {
        double bytes = bytes_in(heap, census, kind);
        if (bytes > least_share * extra && bytes > LEAST_SHARE_OF_CENSUS * census->live_bytes)
            most = fmax(most, bytes);
    }
    return most;
}

const struct heap_class *leaking_thunks(const struct finding_draft *draft)
{
    const struct heap_profile *heap = &draft->slow->heap;
    const struct heap_class *largest = NULL;
    double share_of_thunks = 0;
    for (size_t i = 0; i < heap->classes.count; i++) {
        const struct heap_class *class = &heap->classes.items[i];
        double share = extra_bytes_of(draft, class) / extra_live_bytes(draft);
        if (class->kind != HEAP_THUNK || !(share > LEAST_SHARE_OF_CLASS))
            continue;
        share_of_thunks += share;
        if (!largest || extra_bytes_of(draft, class) > extra_bytes_of(draft, largest))
            largest = class;
    }
    return share_of_thunks > LEAST_SHARE_OF_THUNKS ? largest : NULL;
}

void draft_add_live_bytes(struct finding_draft *draft)
{
    bool by_census = draft->slow->heap_batch && (draft->alone || draft->fast->heap_batch);
    const char *lead = by_census ? "A census of the live heap finds" : "Live data peaks at";
    draft_add_figure(draft, lead, evidence_live_bytes(draft->slow),
                     evidence_live_bytes(draft->fast), UNIT_BYTES);
}

void draft_add_class(struct finding_draft *draft, const struct heap_class *class)
{
    double bytes = extra_bytes_of(draft, class);
    AUTO_FREE char *holders = heap_growth_holders(class, bytes, counterpart(draft, class));
    draft_say(draft, "%s of %s is %s%s. ", shown(draft, bytes, UNIT_BYTES),
              draft->alone ? "it" : "the difference", class->name, holders);
    draft->names_class = true;
}

void draft_add_largest_class(struct finding_draft *draft)
{
    const struct heap_profile *heap = &draft->slow->heap;
    const struct heap_class *largest = NULL;
    for (size_t i = 0; i < heap->classes.count; i++)
        if (extra_bytes_of(draft, &heap->classes.items[i]) >
            (largest ? extra_bytes_of(draft, largest) : 0))
            largest = &heap->classes.items[i];
    if (largest)
        draft_add_class(draft, largest);
}

double draft_explain_heap(struct finding_draft *draft, double fraction, bool is_proven)
{
    double seconds = take_part(draft, GC_COSTS | COST(STACK), fraction);
    double share = seconds / draft->explanation->extra_seconds[CLOCK_OF_CPU];
    bool is_large = extra_live_bytes(draft) > LARGE_HEAP;
    draft->heap_is_explained = true;
    draft->is_notable = !draft->alone || extra_live_bytes(draft) > 4 * LARGE_HEAP;
    draft->leads = is_large && (is_proven || share > LEAST_SHARE_OF_GUESS);
    draft_advise_heap(draft);
    return seconds;
}

bool keeps_uncopied_data(const struct finding_draft *draft)
{
    const struct figures *slow = &draft->slow->figures;
    return extra_live_bytes(draft) > LEAST_LIVE_BYTES && slow->copied < slow->residency / 4;
}
