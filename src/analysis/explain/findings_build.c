/* Findings about how a program was built: for profiling, or with the debug runtime. */
#include <math.h>

#include "analysis/explain/finding.h"

/* Profiling makes each object two words larger, which at most about doubles the allocation. */
#define MOST_PROFILING_ALLOCATION 3
/* More mutator time than this many times the plain build's whole run needs another cause. */
#define MOST_PROFILING_SLOWDOWN 3

#define NOT_THE_BUG                                                                                \
    "These checks belong to the debug runtime, and are not the bug: a normal build makes none of " \
    "them. "

double find_sanity_checks(struct inquiry *inquiry)
{
    if (inquiry->slow->costs[ACTIVITY_SANITY] <= 0)
        return NAN;
    say_figure(inquiry, "Sanity checks (checkSanity, memInventory and the like) take",
               COST(ACTIVITY_SANITY), UNIT_SECONDS);
    strbuf_puts(&inquiry->text, NOT_THE_BUG);
    inquiry->next = "Link without -debug, and drop any +RTS -D flags; 'ghc-perf profile' needs "
                    "neither to show stacks.";
    return claim(&inquiry->left.sanity);
}

/* It leaves the seconds for the findings that say how they are spent. */
double find_changed_code(struct inquiry *inquiry)
{
    const struct evidence *slow = inquiry->slow;
    const struct evidence *fast = inquiry->fast;
    if (!fast || !fast->profiling || slow->profiling || inquiry->explanation->other_arguments ||
        !(inquiry_ratio(inquiry, FIGURE(allocated)) > 1.2 ||
          (!slow->debug && inquiry->left.mutator > fast->cpu / 2)))
        return NAN;
    AUTO_FREE char *slower = human_ratio(slow->wall, fast->wall);
    AUTO_FREE char *more = inquiry_ratio(inquiry, FIGURE(allocated)) > 1.2
                               ? human_ratio(slow->allocated, fast->allocated)
                               : NULL;
    strbuf_printf(&inquiry->text, "The build without profiling is %s slower%s%s%s. ", slower,
                  more ? ", with " : "", more ? more : "", more ? " the allocation" : "");
    if (slow->gc / slow->cpu < 0.25)
        strbuf_printf(&inquiry->text, "It is not GC, which takes only %.1f%% of the slow run. ",
                      100 * slow->gc / slow->cpu);
    strbuf_puts(&inquiry->text, "Profiling only adds work, so it probably changed the optimised "
                                "code, and its profile will not show the problem. ");
    say_where(inquiry, &slow->haskell_functions);
    inquiry->next = "Compare the two builds' Core (-ddump-simpl -dsuppress-all) for a value that "
                    "has lost its sharing. Try -fno-state-hack, -fno-full-laziness, or NOINLINE on "
                    "it. 'ghc-perf profile' shows the slow build as it is.";
    /* Sanity checks run at each collection, so allocation brings them about in proportion. */
    double checks = more ? inquiry->left.sanity * (1 - fast->allocated / slow->allocated) : 0;
    return fmax(inquiry->left.mutator, 0) + fmax(inquiry->left.gc, 0) + fmax(checks, 0);
}

double find_debug_runtime(struct inquiry *inquiry)
{
    const struct evidence *fast = inquiry->fast;
    if (!inquiry->slow->debug && !(fast && fast->debug))
        return NAN;
    strbuf_printf(&inquiry->text,
                  "%s is linked with the debug runtime, which is built without optimisation and "
                  "runs assertions and sanity checks in every collection. " NOT_THE_BUG,
                  (inquiry->slow->debug ? inquiry->slow : fast)->name);
    say_figure(inquiry, "GC takes", FIGURE(gc), UNIT_SECONDS);
    say_figure(inquiry, "Allocation is", FIGURE(allocated), UNIT_BYTES);
    inquiry->next = "Link without -debug, and measure again.";
    /* -debug recompiles no Haskell code, and only beside equal work on a normal runtime can its
     * cost be told. */
    return fast && !fast->debug && fabs(inquiry_ratio(inquiry, FIGURE(allocated)) - 1) < 0.1
               ? claim(&inquiry->left.gc) + claim(&inquiry->left.gc_wait)
               : 0;
}

double find_profiling_overhead(struct inquiry *inquiry)
{
    bool alone = inquiry->fast && !inquiry->fast->profiling;
    if (!inquiry->slow->profiling ||
        (inquiry->fast && !alone && inquiry->left.profiling < inquiry->explanation->whole / 20))
        return NAN;
    strbuf_printf(&inquiry->text,
                  "%s is a profiling build: its objects are larger, it keeps cost centres, and "
                  "these hinder optimisation. ",
                  inquiry->slow->name);
    say_figure(inquiry, "Allocation is", FIGURE(allocated), UNIT_BYTES);
    if (inquiry->slow->costs[ACTIVITY_PROFILING] > 0)
        say_figure(inquiry, "The profiler's own code takes", COST(ACTIVITY_PROFILING),
                   UNIT_SECONDS);
    inquiry->next = "Time a build without -prof. To profile with less distortion, use 'ghc-perf "
                    "profile', or -fprof-late from GHC 9.4 on.";
    if (!alone || !(inquiry_ratio(inquiry, FIGURE(allocated)) < MOST_PROFILING_ALLOCATION))
        return claim(&inquiry->left.profiling);
    double mutator =
        fmin(fmax(inquiry->left.mutator, 0), MOST_PROFILING_SLOWDOWN * inquiry->fast->cpu);
    inquiry->left.mutator -= mutator;
    return claim(&inquiry->left.profiling) + claim(&inquiry->left.gc) + mutator;
}
