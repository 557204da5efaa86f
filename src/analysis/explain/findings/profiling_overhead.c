/* The slow program is a profiling build. */
#include "analysis/explain/finder.h"

/* Profiling makes each object two words larger, which at most about doubles the allocation. */
#define MOST_PROFILING_ALLOCATION 3
/* More mutator time than this many times the plain build's whole run needs another cause. */
#define MOST_PROFILING_SLOWDOWN 3
/* Between two profiling builds, the profiler's own code must have this share of the difference. */
#define LEAST_PROFILER_SHARE 0.05

static double find(struct finding_draft *draft)
{
    const struct evidence *slow = draft->slow;
    const struct evidence *fast = draft->fast;
    struct time_groups *unexplained = &draft->unexplained;
    if (!slow->profiling)
        return DOES_NOT_APPLY;
    if (fast->profiling &&
        unexplained->profiling < LEAST_PROFILER_SHARE * draft->explanation->extra_seconds)
        return DOES_NOT_APPLY;
    strbuf_printf(&draft->text,
                  "%s is a profiling build: its objects are larger, it keeps cost centres, and "
                  "these hinder optimisation. ",
                  slow->name);
    draft_add_allocation(draft);
    if (slow->costs[ACTIVITY_PROFILING] > 0)
        draft_add_activity(draft, "The profiler's own code takes", ACTIVITY_PROFILING);
    draft->next = "Time a build without -prof. To profile with less distortion, use 'ghc-perf "
                  "profile', or -fprof-late from GHC 9.4 on.";

    double seconds = take_all(&unexplained->profiling);
    /* Beside a plain build that does the same work, profiling also explains GC and the mutator. */
    if (!fast->profiling && slow->allocated / fast->allocated < MOST_PROFILING_ALLOCATION) {
        seconds += take_all(&unexplained->gc);
        seconds += take_up_to(&unexplained->mutator, MOST_PROFILING_SLOWDOWN * fast->cpu);
    }
    return seconds;
}

const struct finder profiling_overhead_finder = {
    .id = "profiling-overhead",
    .always_reported = true,
    .find = find,
};
