/* One of the programs is linked with the debug runtime. */
#include "analysis/explain/finder.h"

/* Two programs do the same work if their allocation differs by less than this fraction. */
#define SAME_ALLOCATION 0.1

static double find(struct finding_draft *draft)
{
    const struct evidence *slow = draft->slow;
    const struct evidence *fast = draft->fast;
    if (!slow->debug && !fast->debug)
        return DOES_NOT_APPLY;
    strbuf_printf(&draft->text,
                  "%s is linked with the debug runtime, which is built without optimisation and "
                  "runs assertions and sanity checks in every collection. ",
                  slow->debug ? slow->name : fast->name);
    strbuf_puts(&draft->text, DEBUG_CHECKS_ARE_NOT_THE_BUG);
    draft_add_gc_time(draft);
    draft_add_allocation(draft);
    draft->next = "Link without -debug, and measure again.";

    /*
     * -debug recompiles no Haskell code, so its cost is in the collector. That cost can be told
     * only if the fast side does the same work on a normal runtime.
     */
    bool same_work = fabs(slow->allocated / fast->allocated - 1) < SAME_ALLOCATION;
    if (fast->debug || !same_work)
        return 0;
    return take_all(&draft->unexplained.gc) + take_all(&draft->unexplained.gc_wait);
}

const struct finder debug_runtime_finder = {
    .id = "debug-runtime",
    .always_reported = true,
    .find = find,
};
