/* The collector has more live data to copy. */
#include "analysis/explain/finder.h"

/* These are ratios of the slow side's figure to the fast side's. */
#define MORE_BYTES 1.1
#define MORE_LIVE_DATA 1.5
/* Copying keeps pace with allocation if it grows less than this many times as fast. */
#define SAME_PACE 1.2

static double find(struct finding_draft *draft)
{
    const struct evidence *slow = draft->slow;
    const struct evidence *fast = draft->fast;
    double copying = slow->copied / fast->copied;
    double allocating = slow->allocated / fast->allocated;
    /* With no more live data, copying that only keeps pace is left to the "allocation" finding. */
    if (allocating > MORE_BYTES && copying < SAME_PACE * allocating &&
        slow->residency / fast->residency < MORE_LIVE_DATA)
        return DOES_NOT_APPLY;
    if (isnan(slow->gc))
        draft_add_activity(draft, "With no RTS figures to say why, the collector takes",
                           ACTIVITY_GC);
    draft_add_gc_time(draft);
    draft_add_figure(draft, "It copies", slow->copied, fast->copied, UNIT_BYTES);
    draft_add_figure(draft, "Live data peaks at", slow->residency, fast->residency, UNIT_BYTES);
    if (copying < MORE_BYTES)
        draft->next = "It copies no more than before, so compare the GC flags (-c, -G, "
                      "--nonmoving-gc), and the phases in 'ghc-perf profile'.";
    else
        draft->next = "Find what stays alive with +RTS -hT, which needs no profiling build: often "
                      "a lazy accumulator, or a list that is used twice. If it must stay, try "
                      "-A64m or -F4.";
    return take_all(&draft->unexplained.gc);
}

const struct finder gc_copying_finder = {.id = "gc-copying", .find = find};
