/* Each minor collection visits the old generation's mutable arrays of pointers. */
#include "analysis/explain/gc_findings/heap_evidence.h"

/* In a profile, the visits must take this share of the collector's time. */
#define LEAST_SHARE 0.5
/* In a report, minor collections must take this many times as long as all the major ones. */
#define LEAST_MINOR_RATIO 8
/* And each must cost more than copying a large part of the nursery would, in seconds for a byte. */
#define LEAST_SECONDS_PER_BYTE 4e-10
/* The old generation must be larger than this many nurseries. */
#define LEAST_NURSERIES 3
#define LONG_MINOR_SECONDS 1e-3

static bool has_costly_minor_collections(const struct figures *figures)
{
    double seconds = figures->minor_gc;
    if (figures->parallel_collections > 0)
        seconds *= figures->gc_wall / figures->gc;
    if (!(figures->minor_gc > LEAST_MINOR_RATIO * figures->major_gc))
        return false;
    /* With only Gen lines, a minor collection must take long, and much of a major one's time. */
    double each = seconds / figures->minors;
    if (isnan(figures->allocated))
        return each > LONG_MINOR_SECONDS && each > figures->major_gc / figures->majors / 4;
    return seconds > LEAST_SECONDS_PER_BYTE * figures->allocated &&
           !(figures->residency < LEAST_NURSERIES * nursery_of(figures));
}

static double find(struct finding_draft *draft)
{
    const struct evidence *slow = draft->slow;
    const struct figures *figures = &slow->figures;
    /* A stripped runtime does not show the collector's phases. */
    bool sees_phases = slow->activities[ACTIVITY_GC] > 0 && slow->by_profile;
    bool applies = has_costly_minor_collections(figures);
    if (sees_phases)
        applies = slow->costs[COST_GC_MUTABLE] > LEAST_SHARE * slow->activities[ACTIVITY_GC];
    if (!applies || draft->heap_is_explained)
        return DOES_NOT_APPLY;
    draft_add_gc_time(draft);
    if (!isnan(figures->minor_gc + figures->major_gc))
        draft_say(draft, "Minor collections take %s, or %s each, and major ones only %s. ",
                  shown(draft, figures->minor_gc, UNIT_SECONDS),
                  shown(draft, figures->minor_gc / figures->minors, UNIT_SECONDS),
                  shown(draft, figures->major_gc, UNIT_SECONDS));
    if (sees_phases)
        draft_add_costs(draft, "Visiting the old generation's mutable objects takes",
                        COST(GC_MUTABLE));
    else
        draft_say(draft, "So each of them goes through old data. That fits mutable arrays of "
                         "pointers, as in a hash table, and also very many threads, stable "
                         "pointers or weak pointers, or a deep stack before GHC 7.2. ");
    if (isnan(figures->allocated))
        draft_say(draft,
                  "A large nursery would do the same, and the bytes allocated would show it. ");
    const struct heap_class *arrays = heap_class_lasting_as(&slow->heap, "Array");
    if (arrays && arrays->paths.count) {
        AUTO_FREE char *holders = heap_growth_holders(arrays, arrays->bytes, NULL);
        draft_say(draft, "Arrays of pointers number %s, and take %s%s. ",
                  shown(draft, arrays->count, UNIT_COUNT), shown(draft, arrays->bytes, UNIT_BYTES),
                  holders);
    }
    draft->next = "Use unboxed arrays, or fewer and larger ones, and freeze those that no longer "
                  "change.";
    draft->cure = (struct cure){.flags = "-A64m", .metric = METRIC_CPU};
    draft->heap_is_explained = true;
    if (sees_phases)
        return take_all(draft, COST(GC_MUTABLE));
    return take_part(draft, GC_COSTS, figures->minor_gc / figures->gc);
}

const struct finder mutable_arrays_finder = {
    .id = "mutable-arrays",
    .is_specific = true,
    .concerns = CONCERN_COUNTS,
    .find = find,
};
