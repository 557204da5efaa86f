/* The time goes to code that is not Haskell: C libraries, or a program in another language. */
#include "analysis/explain/finder.h"

static double find(struct finding_draft *draft)
{
    if (draft->slow->haskell) {
        draft_add_activity(draft, "Code outside Haskell (C calls, GMP, child processes) takes",
                           ACTIVITY_FOREIGN);
        draft->next = "See who calls it with 'ghc-perf profile --callers NAME'. If it is GMP, "
                      "check whether Integer was meant, or came by defaulting (-Wtype-defaults).";
    } else {
        draft_add_activity(draft, "Native code takes", ACTIVITY_FOREIGN);
        draft->next = "See who calls it with 'ghc-perf profile --callers NAME'.";
    }
    draft_add_functions(draft, &draft->slow->foreign_functions);
    return take_all(&draft->unexplained.foreign);
}

const struct finder foreign_finder = {.id = "foreign", .find = find};
