/* A few small pinned objects keep whole blocks, or whole megablocks, from being freed. */
#include "analysis/explain/gc_findings/heap_evidence.h"

/* The waste must be this share of the live heap, or of the memory that the runtime holds. */
#define LEAST_SHARE 0.3
#define LEAST_LOST_BYTES 2e7
/* Blocks of small pinned objects end in a gap, which the report counts as slop. */
#define LEAST_SLOP 0.04

static bool find_in_census(struct finding_draft *draft)
{
    const struct heap_profile *heap = &draft->slow->heap;
    double held = heap->figures[HEAP_PINNED_BYTES];
    double in_use = heap->figures[HEAP_PINNED_BYTES_IN_USE];
    double extra = extra_live_bytes(draft);
    if (!(extra > LEAST_LIVE_BYTES && held - in_use > LEAST_SHARE * extra && held > 2 * in_use))
        return false;
    draft_add_live_bytes(draft);
    const struct heap_class *pinned = heap_class_lasting_as(heap, HEAP_PINNED_CLASS);
    if (pinned)
        draft_add_class(draft, pinned);
    draft_say(draft, "Only %s of those blocks is in use, but one live object keeps its block. ",
              shown(draft, in_use, UNIT_BYTES));
    return true;
}

static bool find_in_figures(struct finding_draft *draft)
{
    const struct figures *slow = &draft->slow->figures;
    if (differ_in_collector_only(draft))
        return false;
    double lost = slow->fragmentation - fmax(draft->fast->figures.fragmentation, 0);
    if (lost > LEAST_LOST_BYTES && lost > LEAST_SHARE * slow->memory) {
        draft_say(draft, "Of the %s that it holds, %s is lost to fragmentation. ",
                  shown(draft, slow->memory, UNIT_BYTES),
                  shown(draft, slow->fragmentation, UNIT_BYTES));
        DRAFT_ADD(draft, "Live data peaks at", residency, UNIT_BYTES);
        draft_say(draft, "That fits objects which cannot be moved: small pinned ones, as every "
                         "ByteString is, and also large ones. ");
        draft->leads = true;
        return true;
    }
    double extra_slop = slow->slop - fmax(draft->fast->figures.slop, 0);
    if (draft->slow->heap_batch || !keeps_uncopied_data(draft) ||
        !(extra_slop > LEAST_SLOP * extra_live_bytes(draft)))
        return false;
    DRAFT_ADD(draft, "Live data peaks at", residency, UNIT_BYTES);
    draft_say(draft,
              "But the collector copies only %s, and %s is slop. That fits blocks that a few small "
              "pinned objects keep alive, and also many arrays of a few kilobytes. ",
              shown(draft, slow->copied, UNIT_BYTES), shown(draft, slow->slop, UNIT_BYTES));
    return true;
}

static double find(struct finding_draft *draft)
{
    bool is_proven = draft->slow->heap_batch && find_in_census(draft);
    if (!is_proven && !find_in_figures(draft))
        return DOES_NOT_APPLY;
    bool leads = draft->leads;
    double seconds = draft_explain_heap(draft, 1, is_proven) + take_all(draft, COST(ALLOCATOR));
    draft->leads = draft->leads || leads;
    draft->next = "Keep long-lived small strings as ShortByteString or Text, which are not pinned.";
    if (!is_proven)
        draft->next = HEAP_WOULD_TELL " Keep long-lived small strings as ShortByteString or Text.";
    return seconds;
}

const struct finder pinned_fragmentation_finder = {
    .id = "pinned-fragmentation",
    .is_specific = true,
    .concerns = CONCERN_MEMORY | CONCERN_COUNTS,
    .find = find,
};
