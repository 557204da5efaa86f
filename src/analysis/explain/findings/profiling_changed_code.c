/* The profiling build is the faster one, so profiling must have changed the optimised code. */
#include "analysis/explain/finder.h"

/* The slow side allocates clearly more if it allocates over this many times as much. */
#define CLEARLY_MORE_ALLOCATION 1.2
/* GC is ruled out as the cause if it takes less than this part of the CPU time. */
#define SMALL_GC_SHARE 0.25

static double find(struct finding_draft *draft)
{
    const struct evidence *slow = draft->slow;
    const struct evidence *fast = draft->fast;
    const struct time_groups *extra = &draft->unexplained;
    if (!fast->profiling || slow->profiling || draft->explanation->other_arguments)
        return DOES_NOT_APPLY;
    bool allocates_more = slow->allocated / fast->allocated > CLEARLY_MORE_ALLOCATION;
    bool computes_more = !slow->debug && extra->mutator > fast->cpu / 2;
    if (!allocates_more && !computes_more)
        return DOES_NOT_APPLY;

    AUTO_FREE char *slower = human_ratio(slow->wall, fast->wall);
    strbuf_printf(&draft->text, "The build without profiling is %s slower", slower);
    if (allocates_more) {
        AUTO_FREE char *ratio = human_ratio(slow->allocated, fast->allocated);
        strbuf_printf(&draft->text, ", with %s the allocation", ratio);
    }
    strbuf_puts(&draft->text, ". ");
    if (slow->gc / slow->cpu < SMALL_GC_SHARE)
        strbuf_printf(&draft->text, "It is not GC, which takes only %.1f%% of the slow run. ",
                      100 * slow->gc / slow->cpu);
    strbuf_puts(&draft->text, "Profiling only adds work, so it probably changed the optimised "
                              "code, and its profile will not show the problem. ");
    draft_add_functions(draft, &slow->haskell_functions);
    draft->next = "Compare the two builds' Core (-ddump-simpl -dsuppress-all) for a value that "
                  "has lost its sharing. Try -fno-state-hack, -fno-full-laziness, or NOINLINE on "
                  "it. 'ghc-perf profile' shows the slow build as it is.";

    /* Sanity checks run at each collection, so they grow in proportion to allocation. */
    double checks = allocates_more ? extra->sanity * (1 - fast->allocated / slow->allocated) : 0;
    /* The seconds are counted but not taken, so that later findings can say how they are spent. */
    return fmax(extra->mutator, 0) + fmax(extra->gc, 0) + fmax(checks, 0);
}

const struct finder profiling_changed_code_finder = {
    .id = "profiling-changed-code",
    .always_reported = true,
    .find = find,
};
