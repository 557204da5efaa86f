/* The parallel collector costs more than it saves. */
#include "analysis/explain/finder.h"

/* The slow side copies about as much as the fast one if it copies under this many times as much. */
#define SAME_COPYING 1.3
/* The two allocate the same if they differ by less than this fraction. */
#define SAME_ALLOCATION 0.05

static double find(struct finding_draft *draft)
{
    const struct evidence *slow = draft->slow;
    const struct evidence *fast = draft->fast;
    bool collects_in_parallel = slow->parallel_collections > 0;
    if (!collects_in_parallel && draft->unexplained.gc_wait <= 0)
        return DOES_NOT_APPLY;
    draft_add_figure(draft, "Parallel collections number", slow->parallel_collections,
                     fast->parallel_collections, UNIT_COUNT);
    draft_add_gc_time(draft);
    if (slow->costs[ACTIVITY_GC_WAIT] > 0)
        draft_add_activity(draft, "Its threads spin or wait for", ACTIVITY_GC_WAIT);
    draft_add_figure(draft, "It copies", slow->copied, fast->copied, UNIT_BYTES);
    draft->next = "Try +RTS -qg (no parallel GC), -qg1 (only for the old generation), fewer "
                  "threads with -qn, or a larger -A.";

    double seconds = take_all(&draft->unexplained.gc_wait);
    bool fast_is_serial = fast->parallel_collections == 0;
    /* If the same copying costs more than it does serially, the parallelism is to blame. */
    if (fast_is_serial && slow->copied / fast->copied < SAME_COPYING)
        seconds += take_all(&draft->unexplained.gc);
    /* Each collection wakes its threads, which explains more kernel time for the same work. */
    if (fast_is_serial && fabs(slow->allocated / fast->allocated - 1) < SAME_ALLOCATION)
        seconds += take_all(&draft->unexplained.kernel);
    return seconds;
}

const struct finder parallel_gc_finder = {.id = "parallel-gc", .find = find};
