/* The program allocates more, which costs time in both the mutator and the collector. */
#include "analysis/explain/finder.h"
#include "analysis/explain/memory.h"

/* The slow side must allocate over this many times as much as the fast one. */
#define LEAST_RATIO 1.1
/* Alone, a program must allocate this much in all, and for each second of its mutator's time. */
#define LEAST_BYTES 1e8
#define LEAST_BYTES_PER_SECOND 1e9

static double find(struct finding_draft *draft)
{
    const struct evidence *slow = draft->slow;
    const struct evidence *fast = draft->fast;
    double mutator = fmax(draft->unexplained.mutator, 0);
    double ratio = slow->allocated / fast->allocated;
    bool allocates_heavily =
        slow->allocated > LEAST_BYTES && slow->allocated > LEAST_BYTES_PER_SECOND * mutator;
    bool applies = draft->alone ? allocates_heavily : ratio > LEAST_RATIO;
    if (!applies)
        return DOES_NOT_APPLY;
    draft_add_figure(draft, "It allocates", slow->allocated, fast->allocated, UNIT_BYTES);
    describe_allocators(&draft->text, draft->explanation, slow);
    draft_add_activity(draft, "The mutator takes", ACTIVITY_MUTATOR);
    draft_add_functions(draft, &slow->haskell_functions);
    draft->next = ALLOCATION_NEXT_STEP;

    /* Allocation explains the mutator time that the extra bytes take at the slow side's rate. */
    double most = mutator;
    if (!draft->alone)
        most = (mutator + fast->costs[ACTIVITY_MUTATOR]) * (1 - 1 / ratio);
    return take_up_to(&draft->unexplained.mutator, most) + take_all(&draft->unexplained.gc);
}

const struct finder allocation_finder = {.id = "allocation", .find = find};
