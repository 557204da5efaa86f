/* Data stays alive that need not: a chain of thunks, or a list that is held as it is consumed. */
#include "analysis/explain/gc_findings/heap_evidence.h"

/* A list must be this share of the extra live data. */
#define LEAST_SHARE_OF_LIST 0.5
/* With no thunks to show, and no fast side that does the same job, a heap must be this large. */
#define LEAST_SUSPECT_BYTES 2e7
/* The slow side must keep this many times as much alive as the fast one. */
#define LEAST_RATIO 4
/* Or else its live data must have grown this many times as much as its allocation has. */
#define LEAST_LEAD_OVER_WORK 1.5
/* The non-moving collector counts dead data too, and may report this many times the live data. */
#define NONMOVING_EXCESS 5

/* Returns the extra bytes of CLASS, and of the other classes that it holds directly. */
static double bytes_with_held(const struct finding_draft *draft, const struct heap_class *class)
{
    const struct heap_profile *heap = &draft->slow->heap;
    double bytes = class->bytes;
    for (size_t i = 0; i < heap->classes.count; i++) {
        const struct heap_class *other = &heap->classes.items[i];
        for (size_t j = 0; other != class && j < other->paths.count; j++) {
            const struct strvec *steps = &other->paths.items[j].steps;
            if (steps->count > 1 && equal(steps->items[1], class->name))
                bytes += other->paths.items[j].bytes;
        }
    }
    return bytes * extra_bytes_of(draft, class) / class->bytes;
}

static bool is_list(const struct heap_class *class)
{
    return span_ends(span_of(class->name), "Types.:");
}

/* A list of large things is a container like any other, so only the cells and elements count. */
static const struct heap_class *leaking_list(const struct finding_draft *draft)
{
    const struct heap_profile *heap = &draft->slow->heap;
    double least = LEAST_SHARE_OF_LIST * extra_live_bytes(draft);
    for (size_t i = 0; i < heap->classes.count; i++) {
        const struct heap_class *class = &heap->classes.items[i];
        if (is_list(class) && class->bytes > least / 2 && bytes_with_held(draft, class) > least)
            return class;
    }
    return NULL;
}

/* The fast side does the same job in far less, so the data need not be alive. */
static bool fast_side_does_without(const struct finding_draft *draft)
{
    double live = evidence_live_bytes(draft->slow) / evidence_live_bytes(draft->fast);
    double work = fmax(draft->slow->figures.allocated / draft->fast->figures.allocated, 1);
    /* With a larger nursery, the few major collections may all miss the fast side's peak. */
    bool may_miss_peak = nursery_of(&draft->fast->figures) > 2 * nursery_of(&draft->slow->figures);
    if (may_miss_peak && !draft->fast->heap_batch)
        return false;
    if (differ_in_collector_only(draft))
        return false;
    if (!draft->slow->heap_batch && !isnan(draft->slow->figures.longest_sync) &&
        isnan(draft->fast->figures.longest_sync))
        live /= NONMOVING_EXCESS;
    /* Other arguments may ask for more data, so then it must outgrow the work by far. */
    bool knows_work = !isnan(draft->slow->figures.allocated + draft->fast->figures.allocated);
    if (draft->explanation->other_arguments)
        return knows_work && live > LEAST_RATIO * work &&
               extra_live_bytes(draft) > LEAST_SUSPECT_BYTES;
    return live > fmin(LEAST_RATIO, LEAST_LEAD_OVER_WORK * work);
}

/* Most programs build some data as they go, so growth alone is suspect only in a large heap. */
static bool is_large(const struct finding_draft *draft)
{
    return extra_live_bytes(draft) > LEAST_SUSPECT_BYTES;
}

static double find_in_census(struct finding_draft *draft)
{
    const struct heap_class *class = leaking_thunks(draft);
    bool is_thunks = class != NULL;
    if (!is_thunks)
        class = leaking_list(draft);
    /* A list that was built early, and has not grown since, is more likely a table. */
    bool is_growing_list =
        class && (draft->alone ? class->growth > class->bytes / 4 && is_large(draft)
                               : !draft->explanation->other_arguments);
    bool is_needless = fast_side_does_without(draft);
    if (!is_thunks && !is_growing_list && !is_needless)
        return DOES_NOT_APPLY;
    draft_add_live_bytes(draft);
    if (class)
        draft_add_class(draft, class);
    else
        draft_add_largest_class(draft);
    draft_add_gc_time(draft);
    draft_add_owners(draft, "The collections come under", GC_COSTS);
    if (is_thunks) {
        draft->next =
            "Evaluate each value as it is stored, with foldl', modifyIORef', modify', the Strict "
            "module of a container or of State, a strict field or a bang pattern. If the thunks "
            "are meant, as in a table that refers to itself, fill an unboxed array in order "
            "instead.";
    } else if (class) {
        draft_say(draft, "That fits a list that is held while it is consumed, and also one that is "
                         "needed whole. ");
        draft->next = "Consume the list in one pass. If a CAF holds it, -fno-full-laziness may let "
                      "it go. If it must stay, an array, Text or ByteString is far smaller.";
    } else {
        draft_say(draft, "The fast side does without it, or keeps it in a smaller form. ");
        draft->next = "Let its holder go sooner, or store it in a more compact type. A slice of a "
                      "ByteString or a Text holds the whole of it, until it is copied.";
    }
    double part = 1;
    if (class && !is_thunks)
        part = bytes_with_held(draft, class) / extra_live_bytes(draft);
    /* Evaluating a chain of thunks looks like many calls of unknown functions. */
    double evaluation = is_thunks ? take_all(draft, COST(DICTIONARIES)) : 0;
    return evaluation + draft_explain_heap(draft, part, is_thunks || is_needless);
}

static double find_in_figures(struct finding_draft *draft)
{
    const struct figures *slow = &draft->slow->figures;
    bool grows = heap_kept_growing(slow) && slow->residency > LEAST_RATIO * nursery_of(slow);
    if (isnan(slow->collections))
        grows = heap_kept_growing(slow);
    if (draft->alone ? !grows || !is_large(draft) : !fast_side_does_without(draft))
        return DOES_NOT_APPLY;
    DRAFT_ADD(draft, "Live data peaks at", residency, UNIT_BYTES);
    if (grows && !isnan(slow->majors))
        draft_say(draft, "There are %s major collections, about as many as its growth sets off. ",
                  shown(draft, slow->majors, UNIT_COUNT));
    DRAFT_ADD(draft, "The collector copies", copied, UNIT_BYTES);
    if (keeps_uncopied_data(draft))
        draft_say(draft, "So most of it is in large or pinned objects, such as ByteStrings. ");
    draft_add_gc_time(draft);
    draft_say(draft,
              "That fits a leak, such as unevaluated thunks, a list that is used twice or "
              "a recursion that is no tail call, and also data that the program really needs. ");
    draft->next = HEAP_WOULD_TELL " If the data must stay, a larger nursery (-A) copies it less.";
    return draft_explain_heap(draft, 1, false);
}

static double find(struct finding_draft *draft)
{
    if (draft->heap_is_explained || !(extra_live_bytes(draft) > LEAST_LIVE_BYTES))
        return DOES_NOT_APPLY;
    return draft->slow->heap_batch ? find_in_census(draft) : find_in_figures(draft);
}

const struct finder space_leak_finder = {
    .id = "space-leak",
    .is_specific = true,
    .concerns = CONCERN_MEMORY | CONCERN_COUNTS,
    .find = find,
};
