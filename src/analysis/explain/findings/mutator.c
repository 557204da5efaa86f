/* The program's own Haskell code takes longer, for no reason that an earlier finding gives. */
#include "analysis/explain/finder.h"

/* Adds a sentence for each other activity of the mutator's group that has grown much. */
static void add_large_activities(struct finding_draft *draft)
{
    static const enum activity activities[] = {ACTIVITY_STM, ACTIVITY_SCHEDULER, ACTIVITY_EVENTLOG,
                                               ACTIVITY_STARTUP, ACTIVITY_ALLOCATION};
    double least = draft->explanation->extra_seconds / 10;
    for (size_t i = 0; i < COUNT_OF(activities); i++) {
        double extra = draft->slow->costs[activities[i]];
        if (!draft->alone)
            extra -= draft->fast->costs[activities[i]];
        AUTO_FREE char *lead = xasprintf("The activity '%s' takes", activity_name(activities[i]));
        if (extra > least)
            draft_add_activity(draft, lead, activities[i]);
    }
}

static double find(struct finding_draft *draft)
{
    const struct evidence *slow = draft->slow;
    bool has_profile = slow->functions.weights.count > 0;
    bool mostly_unknown = slow->costs[ACTIVITY_UNKNOWN] > slow->costs[ACTIVITY_MUTATOR];
    if (mostly_unknown)
        draft_add_activity(draft, "With no RTS figures or profile to split it, time on the CPU is",
                           ACTIVITY_UNKNOWN);
    else if (has_profile)
        draft_add_activity(draft, "Haskell code takes", ACTIVITY_MUTATOR);
    else
        draft_add_activity(draft, "The mutator, with any C that it calls, takes", ACTIVITY_MUTATOR);
    add_large_activities(draft);
    draft_add_allocation(draft);
    draft_add_functions(draft, &slow->haskell_functions);
    if (has_profile)
        draft->next = "Read those functions' Core or assembly. -e instructions,cycles tells more "
                      "work from slower work.";
    else
        draft->next = "See which functions take the time with 'ghc-perf profile', or give explain "
                      "the commands themselves.";

    double seconds = take_all(&draft->unexplained.mutator);
    if (mostly_unknown)
        seconds += take_all(&draft->unexplained.unknown);
    return seconds;
}

const struct finder mutator_finder = {.id = "mutator", .find = find};
