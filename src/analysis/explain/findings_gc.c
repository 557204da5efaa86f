/* Findings about the garbage collector. */
#include <math.h>

#include "analysis/explain/finding.h"

static double nursery_of(const struct evidence *evidence)
{
    return evidence->allocated / evidence->collections;
}

double find_parallel_gc(struct inquiry *inquiry)
{
    const struct evidence *fast = inquiry->fast;
    if (!(inquiry->slow->parallel_collections > 0) && inquiry->left.gc_wait <= 0)
        return NAN;
    say_figure(inquiry, "Parallel collections number", FIGURE(parallel_collections), UNIT_COUNT);
    say_figure(inquiry, "GC takes", FIGURE(gc), UNIT_SECONDS);
    if (inquiry->slow->costs[ACTIVITY_GC_WAIT] > 0)
        say_figure(inquiry, "Its threads spin or wait for", COST(ACTIVITY_GC_WAIT), UNIT_SECONDS);
    say_figure(inquiry, "It copies", FIGURE(copied), UNIT_BYTES);
    inquiry->next = "Try +RTS -qg (no parallel GC), -qg1 (only for the old generation), fewer "
                    "threads with -qn, or a larger -A.";
    /* If the same copying costs more than it does serially, all of the excess is the parallelism's.
     */
    bool serial_is_fast = fast && fast->parallel_collections == 0;
    bool same_work = serial_is_fast && inquiry_ratio(inquiry, FIGURE(copied)) < 1.3;
    /* So is more time in the kernel for the same allocation: each collection wakes its threads. */
    bool same_program =
        serial_is_fast && fabs(inquiry_ratio(inquiry, FIGURE(allocated)) - 1) < 0.05;
    double collecting = same_work ? claim(&inquiry->left.gc) : 0;
    double waking = same_program ? claim(&inquiry->left.kernel) : 0;
    return claim(&inquiry->left.gc_wait) + collecting + waking;
}

double find_gc_frequency(struct inquiry *inquiry)
{
    const struct evidence *slow = inquiry->slow;
    /* Alone, a program stands out if its live data would fit a nursery of a modest size. */
    bool applies = inquiry->fast
                       ? nursery_of(inquiry->fast) > 1.5 * nursery_of(slow)
                       : slow->residency < 4 * nursery_of(slow) && slow->collections > 100;
    if (!applies)
        return NAN;
    AUTO_FREE char *nursery = human_value(round(nursery_of(slow)), UNIT_BYTES);
    say_figure(inquiry, "Collections number", FIGURE(collections), UNIT_COUNT);
    strbuf_printf(
        &inquiry->text,
        "That is one for every %s allocated: the nursery is small, or performGC is called. ",
        nursery);
    say_figure(inquiry, "GC takes", FIGURE(gc), UNIT_SECONDS);
    inquiry->next =
        "Try a larger nursery: ghc-perf ab --scan size=1m,16m,64m './Program +RTS -A{size}'.";
    /* Where live data has grown as well, only the collections that the smaller nursery adds are its
     * doing. */
    double growth = inquiry_ratio(inquiry, FIGURE(residency));
    double part = claim(&inquiry->left.gc);
    if (growth > 2)
        inquiry->left.gc =
            part -
            fmin(part, inquiry->fast->gc * (nursery_of(inquiry->fast) / nursery_of(slow) - 1));
    return part - fmax(inquiry->left.gc, 0);
}

double find_gc_copying(struct inquiry *inquiry)
{
    double copying = inquiry_ratio(inquiry, FIGURE(copied));
    double allocating = inquiry_ratio(inquiry, FIGURE(allocated));
    /* With no more live data, copying that merely keeps pace with allocation is allocation's doing.
     */
    if (allocating > 1.1 && copying < 1.2 * allocating &&
        inquiry_ratio(inquiry, FIGURE(residency)) < 1.5)
        return NAN;
    if (isnan(inquiry->slow->gc))
        say_figure(inquiry, "With no RTS figures to say why, the collector takes",
                   COST(ACTIVITY_GC), UNIT_SECONDS);
    say_figure(inquiry, "GC takes", FIGURE(gc), UNIT_SECONDS);
    say_figure(inquiry, "It copies", FIGURE(copied), UNIT_BYTES);
    say_figure(inquiry, "Live data peaks at", FIGURE(residency), UNIT_BYTES);
    inquiry->next =
        copying < 1.1
            ? "It copies no more than before, so compare the GC flags (-c, -G, --nonmoving-gc), "
              "and the phases in 'ghc-perf profile'."
            : "Find what stays alive with +RTS -hT, which needs no profiling build: often a lazy "
              "accumulator, or a list that is used twice. If it must stay, try -A64m or -F4.";
    return claim(&inquiry->left.gc);
}
