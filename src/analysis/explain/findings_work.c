/* Findings about the program's own work, and about time outside the runtime. */
#include <math.h>

#include "analysis/explain/finding.h"

/* Bytes a second of mutator time from which allocation is what a program mostly does. */
#define HEAVY_ALLOCATION 1e9

double find_allocation(struct inquiry *inquiry)
{
    const struct evidence *slow = inquiry->slow;
    double mutator = fmax(inquiry->left.mutator, 0);
    double ratio = inquiry_ratio(inquiry, FIGURE(allocated));
    if (inquiry->fast ? !(ratio > 1.1)
                      : !(slow->allocated > 1e8 && slow->allocated > HEAVY_ALLOCATION * mutator))
        return NAN;
    /* At most the part of the slow side's mutator time that its extra bytes take, at its own rate.
     */
    double part =
        inquiry->fast
            ? fmin(mutator, (mutator + inquiry->fast->costs[ACTIVITY_MUTATOR]) * (1 - 1 / ratio))
            : mutator;
    inquiry->left.mutator -= part;
    say_figure(inquiry, "It allocates", FIGURE(allocated), UNIT_BYTES);
    say_figure(inquiry, "The mutator takes", COST(ACTIVITY_MUTATOR), UNIT_SECONDS);
    say_where(inquiry, &slow->haskell_functions);
    inquiry->next = "Look in the hot functions' Core (-ddump-simpl) for boxed numbers, thunks, "
                    "dictionary passing or repeated work; -ticky counts allocation by function.";
    return part + claim(&inquiry->left.gc);
}

double find_mutator(struct inquiry *inquiry)
{
    static const enum activity parts[] = {ACTIVITY_STM, ACTIVITY_SCHEDULER, ACTIVITY_EVENTLOG,
                                          ACTIVITY_STARTUP, ACTIVITY_ALLOCATION};
    const struct evidence *slow = inquiry->slow;
    bool unsplit = slow->costs[ACTIVITY_UNKNOWN] > slow->costs[ACTIVITY_MUTATOR];
    if (unsplit)
        say_figure(inquiry, "With no RTS figures or profile to split it, time on the CPU is",
                   COST(ACTIVITY_UNKNOWN), UNIT_SECONDS);
    else
        say_figure(inquiry,
                   slow->functions.weights.count ? "Haskell code takes"
                                                 : "The mutator, with any C that it calls, takes",
                   COST(ACTIVITY_MUTATOR), UNIT_SECONDS);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        AUTO_FREE char *lead = xasprintf("The activity '%s' takes", activity_name(parts[i]));
        if (slow->costs[parts[i]] - (inquiry->fast ? inquiry->fast->costs[parts[i]] : 0) >
            inquiry->explanation->whole / 10)
            say_figure(inquiry, lead, COST(parts[i]), UNIT_SECONDS);
    }
    say_figure(inquiry, "Allocation is", FIGURE(allocated), UNIT_BYTES);
    say_where(inquiry, &slow->haskell_functions);
    inquiry->next = slow->functions.weights.count
                        ? "Read those functions' Core or assembly. -e instructions,cycles tells "
                          "more work from slower work."
                        : "See which functions take the time with 'ghc-perf profile', or give "
                          "explain the commands themselves.";
    return claim(&inquiry->left.mutator) + (unsplit ? claim(&inquiry->left.unknown) : 0);
}

double find_foreign(struct inquiry *inquiry)
{
    say_figure(inquiry,
               inquiry->slow->haskell ? "Code outside Haskell (C calls, GMP, child processes) takes"
                                      : "Native code takes",
               COST(ACTIVITY_FOREIGN), UNIT_SECONDS);
    say_where(inquiry, &inquiry->slow->foreign_functions);
    inquiry->next =
        inquiry->slow->haskell
            ? "See who calls it with 'ghc-perf profile --callers NAME'. If it is GMP, check "
              "whether Integer was meant, or came by defaulting (-Wtype-defaults)."
            : "See who calls it with 'ghc-perf profile --callers NAME'.";
    return claim(&inquiry->left.foreign);
}

double find_kernel(struct inquiry *inquiry)
{
    say_figure(inquiry, "The kernel, on the program's behalf, takes", COST(ACTIVITY_KERNEL),
               UNIT_SECONDS);
    inquiry->next = "Count the system calls with strace -c (unbuffered output makes one for each "
                    "character), and see faults with 'ghc-perf profile --on page-faults'.";
    return claim(&inquiry->left.kernel);
}

double find_waiting(struct inquiry *inquiry)
{
    bool parallel =
        inquiry->fast && inquiry->fast->costs[COST_WAITING] < -0.1 * inquiry->fast->wall;
    say_figure(inquiry, "Wall time is", FIGURE(wall), UNIT_SECONDS);
    say_figure(inquiry, "CPU time is", FIGURE(cpu), UNIT_SECONDS);
    strbuf_puts(&inquiry->text, parallel ? "So it keeps fewer cores busy. "
                                         : "The rest is spent off the CPU: asleep, on I/O or a "
                                           "lock, or behind other programs. ");
    inquiry->next = parallel
                        ? "Check +RTS -N, and the sparks and blocking in an eventlog (+RTS -l)."
                        : "See what it waits for with strace -f -T. 'ghc-perf doctor' shows other "
                          "load; -threaded adds about 10 ms at exit.";
    return claim(&inquiry->left.waiting);
}
