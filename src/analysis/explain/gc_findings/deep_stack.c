/* A recursion that is not a tail call fills the heap with stack. */
#include "analysis/explain/gc_findings/heap_evidence.h"

/* The stack must be this share of the live heap; or its upkeep this share of the CPU time. */
#define LEAST_SHARE_OF_HEAP 0.5
#define LEAST_SHARE_OF_TIME 0.3
/* A stack or a chain of thunks that has gone by the peak must have been this share of the peak. */
#define LEAST_SHARE_OF_PEAK 0.2
/* A far smaller chain can make that peak too, if each thunk takes many frames to evaluate. */
#define LEAST_SHARE_OF_SUSPECT_CHAIN 0.01
/* A deep stack is made of chunks of 32 kB. Many threads have many stacks of 1 kB. */
#define LEAST_CHUNK_BYTES 8e3
/* Threads that switch often have their stacks walked too, however shallow those are. */
#define LEAST_STACK_BYTES 1e6
/* A stack's chunks are not copied. Pinned strings are not either, but their handles are. */
#define MOST_COPIED 0.05
/* Plain bytes cost the collector nothing to keep, but a stack has to be walked. */
#define LEAST_GC_SHARE 0.15

static bool is_of_many_threads(const struct heap_class *class)
{
    return class->kind == HEAP_STACK && class->bytes < LEAST_CHUNK_BYTES * class->count;
}

static const struct heap_class *deep_stack_in(const struct finding_draft *draft)
{
    const struct heap_profile *heap = &draft->slow->heap;
    double extra = extra_live_bytes(draft);
    for (size_t i = 0; extra > LEAST_LIVE_BYTES && i < heap->classes.count; i++) {
        const struct heap_class *class = &heap->classes.items[i];
        if (class->kind == HEAP_STACK && !is_of_many_threads(class) &&
            extra_bytes_of(draft, class) > LEAST_SHARE_OF_HEAP * extra)
            return class;
    }
    return NULL;
}

/* As mapM returns, its stack turns into a list, which may be larger still. */
static double earlier_stack_bytes(const struct finding_draft *draft)
{
    const struct heap_profile *heap = &draft->slow->heap;
    double bytes = bytes_before_peak(draft, HEAP_STACK, LEAST_SHARE_OF_PEAK);
    for (size_t i = 0; i < heap->classes.count; i++)
        if (is_of_many_threads(&heap->classes.items[i]) && heap->classes.items[i].bytes > bytes / 2)
            return 0;
    return bytes;
}

/* Such a chain fills the heap first, and its thunks stay alive while the stack grows on them. */
static bool evaluates_chain_of_thunks(const struct finding_draft *draft, double least_share)
{
    return bytes_before_peak(draft, HEAP_THUNK, least_share) > 0 && leaking_thunks(draft);
}

/* A small chain may as well have been evaluated before the recursion began. */
static void add_suspect_chain(struct finding_draft *draft)
{
    if (!evaluates_chain_of_thunks(draft, LEAST_SHARE_OF_SUSPECT_CHAIN))
        return;
    draft_say(draft, "Earlier, most of a smaller heap is thunks. So that fits a deep recursion, "
                     "and also a chain of thunks that is being evaluated. ");
    draft->next = "If a value is updated lazily, evaluate it at each step, with foldl' or "
                  "modifyIORef'. If the stack stays, make the recursion a tail call with a strict "
                  "accumulator.";
}

static double find(struct finding_draft *draft)
{
    const struct evidence *slow = draft->slow;
    const struct heap_class *stack = deep_stack_in(draft);
    /* A chain of thunks makes a deep stack too, but only at its end. The heap shows which it is. */
    bool is_costly = !slow->heap_batch && slow->figures.residency > LEAST_STACK_BYTES &&
                     slow->costs[COST_STACK] > LEAST_SHARE_OF_TIME * slow->figures.cpu &&
                     slow->costs[COST_STACK] > slow->costs[COST_LISTS];
    bool is_suspected = !slow->heap_batch && keeps_uncopied_data(draft) &&
                        slow->figures.copied < MOST_COPIED * slow->figures.residency &&
                        slow->figures.gc_share > LEAST_GC_SHARE &&
                        !(slow->figures.minor_gc > 10 * slow->figures.major_gc);
    double earlier = stack ? 0 : earlier_stack_bytes(draft);
    bool is_seen = stack || earlier > 0;
    if (draft->heap_is_explained || (!is_seen && !is_costly && !is_suspected) ||
        evaluates_chain_of_thunks(draft, LEAST_SHARE_OF_PEAK))
        return DOES_NOT_APPLY;
    draft_add_live_bytes(draft);
    if (stack)
        draft_add_class(draft, stack);
    if (earlier > 0)
        draft_say(draft, "Before that, the stack alone takes %s. ",
                  shown(draft, earlier, UNIT_BYTES));
    if (slow->by_profile) {
        draft_add_costs(draft, "Growing the stack and walking it take", COST(STACK));
        draft_add_owners(draft, "It is deep under", COST(STACK));
    }
    draft->next = "Make the recursion a tail call with a strict accumulator, as foldl' and mapM_ "
                  "are, and foldr and mapM in IO are not.";
    add_suspect_chain(draft);
    if (!is_seen && !is_costly) {
        draft_say(draft,
                  "The collector copies only %s, so that data does not move. That fits a "
                  "deep stack, and also large arrays or pinned ByteStrings. ",
                  shown(draft, slow->figures.copied, UNIT_BYTES));
        draft_add_gc_time(draft);
        draft->next = HEAP_WOULD_TELL " For a stack, make the recursion a tail call.";
    }
    return draft_explain_heap(draft, 1, is_seen);
}

const struct finder deep_stack_finder = {
    .id = "deep-stack",
    .is_specific = true,
    .concerns = CONCERN_MEMORY,
    .find = find,
};
