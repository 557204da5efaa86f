/* The part of an explanation that is about bytes: who allocates them, and what keeps them alive. */
#pragma once

#include "ghc-perf/analysis/explain/explain.h"
#include "ghc-perf/base/strbuf.h"

#define ALLOCATION_NEXT_STEP                                                                       \
    "Look in the hot functions' Core (-ddump-simpl) for boxed numbers, thunks, dictionary "        \
    "passing or repeated work; -ticky counts allocation by function."

/* Fills in the allocators, if both sides have a profile of allocation. */
void explanation_compare_allocation(struct explanation *explanation);
/* Fills in the classes, and adds the findings about memory after those about time. */
MUST_USE struct error *explanation_add_memory_findings(struct explanation *explanation,
                                                       const struct side *sides);
/* Adds a sentence on the functions in which the side LARGER allocates more, if there are any. */
bool describe_allocators(struct strbuf *text, const struct explanation *explanation,
                         const struct evidence *larger);
