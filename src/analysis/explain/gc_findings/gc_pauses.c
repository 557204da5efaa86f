/* A collection stops the program for long, since it copies all the live data at once. */
#include "analysis/explain/gc_findings/heap_evidence.h"
#include "ghc-perf/ghc/rts/gc_flags.h"

/* Alone, a program must pause for this long. */
#define LONG_PAUSE 0.05
/* Where all collections, or the major ones, take more of the time, throughput matters more. */
#define MOST_GC_SHARE 0.5
#define MOST_MAJOR_SHARE 0.2
/* Where the collector takes less of the time than this, the program's own work is. */
#define LEAST_GC_SHARE 0.25
#define LEAST_IDLE_SHARE 0.2
/* The extra live data is named if it is this share of all. */
#define LEAST_SHARE_OF_HEAP 0.3

/* A collection that is queued for a CPU takes longer, through no fault of the program's. */
static bool has_long_pause(const struct evidence *side)
{
    const struct figures *figures = &side->figures;
    double running = machine_was_busy(side) ? fmin(figures->gc / figures->gc_wall, 1) : 1;
    return figures->longest_pause * running >= LONG_PAUSE;
}

static bool suffers_only_from_pauses(const struct figures *figures)
{
    double gc_share = fmax(figures->gc_share, figures->gc_wall / figures->wall);
    return !heap_kept_growing(figures) && gc_share > LEAST_GC_SHARE && gc_share < MOST_GC_SHARE &&
           figures->major_gc < MOST_MAJOR_SHARE * figures->cpu;
}

/* Says what the program's collector does in its longest pause, and what would shorten that. */
static void describe_pauses(struct finding_draft *draft)
{
    const struct figures *figures = &draft->slow->figures;
    bool is_threaded =
        figures->capabilities >= 1 || figures->concurrent_gc > 0 || figures->longest_sync > 0;
    if (isnan(figures->longest_sync)) {
        draft_say(draft, "A collection stops every thread while it copies what is alive. ");
        draft->next = "A pause grows with the data that is copied, so keep that small: in unboxed "
                      "arrays, a compact region, or outside the heap.";
        if (is_threaded)
            draft->cure = (struct cure){.flags = NONMOVING_FLAG, .metric = METRIC_LONGEST_PAUSE};
    } else if (figures->longest_sync >= figures->longest_pause) {
        draft_say(draft, "The non-moving collector stops every thread to finish its marking. ");
        if (figures->capabilities == 1)
            draft_say(draft, "On one capability, any wait for a foreign call in that is no new "
                             "delay, as such a call holds up all threads anyway. ");
        draft->next = "The marking ends late if it must wait for an unsafe foreign call, or go "
                      "through the data of threads that are blocked for ever.";
    } else if (is_threaded || figures->longest_major_pause < figures->longest_pause) {
        draft_say(draft, "The non-moving collector stops every thread to copy young data, and to "
                         "find the roots of its marking. ");
        draft->next = "A smaller nursery (-A) leaves less young data to copy.";
    } else {
        draft_say(draft, "Without -threaded, the non-moving collector stops the program while it "
                         "marks what is alive. ");
        draft->next = "Link with -threaded, so that it marks while the program runs.";
    }
}

static double find(struct finding_draft *draft)
{
    const struct evidence *slow = draft->slow;
    const struct figures *figures = &slow->figures;
    unsigned concerns = draft->explanation->concerns;
    if (!(concerns & CONCERN_PAUSES) || (draft->alone && !has_long_pause(slow)))
        return DOES_NOT_APPLY;
    /* A long pause goes with any large heap, and an earlier finding has said why that is large. */
    if (draft->heap_is_explained && (concerns & CONCERN_TIME))
        return DOES_NOT_APPLY;
    DRAFT_ADD(draft, "The longest pause is", longest_pause, UNIT_SECONDS);
    if (machine_was_busy(slow))
        draft_say(draft, "That includes any time in the queue for a CPU. ");
    describe_pauses(draft);
    draft_add_live_bytes(draft);
    if (extra_live_bytes(draft) > LEAST_SHARE_OF_HEAP * evidence_live_bytes(slow))
        draft_add_largest_class(draft);
    draft_add_owners(draft, "The collections come under", GC_COSTS);
    draft_advise_on_runtime(draft, (char *[]){"tune", "rts", "--metric=pauses", NULL});
    draft->is_notable = true;
    draft->leads = !(concerns & CONCERN_TIME);

    /* Pauses matter most to a server, which is often idle, or keeps a heap of a steady size. */
    bool is_server =
        idle_share(slow) > LEAST_IDLE_SHARE || (draft->alone && suffers_only_from_pauses(figures));
    if (!is_server || draft->has_leader)
        return 0;
    draft->leads = true;
    return take_part(draft, GC_COSTS, figures->major_gc / figures->gc);
}

const struct finder gc_pauses_finder = {
    .id = "gc-pauses",
    .is_specific = true,
    .concerns = CONCERN_PAUSES,
    .find = find,
};
