/* The collector runs too often, usually because the nursery is small. */
#include "analysis/explain/finder.h"

/* The fast side's nursery must be over this many times the size of the slow side's. */
#define LEAST_NURSERY_RATIO 1.5
/* Alone, a program must collect often, and have live data that a few nurseries would hold. */
#define MANY_COLLECTIONS 100
#define FEW_NURSERIES 4
/* Live data is a cause too if the slow side has over this many times as much. */
#define MUCH_MORE_LIVE_DATA 2

/* Estimates the nursery's size as the bytes that are allocated between two collections. */
static double nursery_of(const struct evidence *evidence)
{
    return evidence->allocated / evidence->collections;
}

static bool collects_too_often(const struct finding_draft *draft)
{
    const struct evidence *slow = draft->slow;
    if (draft->alone)
        return slow->collections > MANY_COLLECTIONS &&
               slow->residency < FEW_NURSERIES * nursery_of(slow);
    return nursery_of(draft->fast) > LEAST_NURSERY_RATIO * nursery_of(slow);
}

static double find(struct finding_draft *draft)
{
    const struct evidence *slow = draft->slow;
    const struct evidence *fast = draft->fast;
    if (!collects_too_often(draft))
        return DOES_NOT_APPLY;
    AUTO_FREE char *nursery = human_value(round(nursery_of(slow)), UNIT_BYTES);
    draft_add_figure(draft, "Collections number", slow->collections, fast->collections, UNIT_COUNT);
    strbuf_printf(
        &draft->text,
        "That is one for every %s allocated: the nursery is small, or performGC is called. ",
        nursery);
    draft_add_gc_time(draft);
    draft->next =
        "Try a larger nursery: ghc-perf ab --scan size=1m,16m,64m './Program +RTS -A{size}'.";

    /* If live data has grown as well, the nursery explains only the collections that it adds. */
    if (slow->residency / fast->residency > MUCH_MORE_LIVE_DATA) {
        double added = fast->gc * (nursery_of(fast) / nursery_of(slow) - 1);
        return take_up_to(&draft->unexplained.gc, added);
    }
    return take_all(&draft->unexplained.gc);
}

const struct finder gc_frequency_finder = {.id = "gc-frequency", .find = find};
