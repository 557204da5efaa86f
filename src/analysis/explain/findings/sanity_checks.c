/* The time goes to the sanity checks of the debug runtime. */
#include "analysis/explain/finder.h"

static double find(struct finding_draft *draft)
{
    if (draft->slow->costs[ACTIVITY_SANITY] <= 0)
        return DOES_NOT_APPLY;
    draft_add_activity(draft, "Sanity checks (checkSanity, memInventory and the like) take",
                       ACTIVITY_SANITY);
    strbuf_puts(&draft->text, DEBUG_CHECKS_ARE_NOT_THE_BUG);
    draft->next = "Link without -debug, and drop any +RTS -D flags; 'ghc-perf profile' needs "
                  "neither to show stacks.";
    return take_all(&draft->unexplained.sanity);
}

const struct finder sanity_checks_finder = {
    .id = "sanity-checks",
    .always_reported = true,
    .find = find,
};
