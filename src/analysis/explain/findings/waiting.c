/* Wall time grew more than CPU time: the program waits more, or keeps fewer cores busy. */
#include "analysis/explain/finder.h"

/* A program runs in parallel if its CPU time exceeds its wall time by over this fraction. */
#define LEAST_PARALLELISM 0.1

static double find(struct finding_draft *draft)
{
    const struct evidence *slow = draft->slow;
    const struct evidence *fast = draft->fast;
    draft_add_figure(draft, "Wall time is", slow->wall, fast->wall, UNIT_SECONDS);
    draft_add_figure(draft, "CPU time is", slow->cpu, fast->cpu, UNIT_SECONDS);
    bool fast_is_parallel = -fast->costs[COST_WAITING] > LEAST_PARALLELISM * fast->wall;
    if (fast_is_parallel) {
        strbuf_puts(&draft->text, "So it keeps fewer cores busy. ");
        draft->next = "Check +RTS -N, and the sparks and blocking in an eventlog (+RTS -l).";
    } else {
        strbuf_puts(&draft->text, "The rest is spent off the CPU: asleep, on I/O or a lock, or "
                                  "behind other programs. ");
        draft->next = "See what it waits for with strace -f -T. 'ghc-perf doctor' shows other "
                      "load; -threaded adds about 10 ms at exit.";
    }
    return take_all(&draft->unexplained.waiting);
}

const struct finder waiting_finder = {.id = "waiting", .find = find};
