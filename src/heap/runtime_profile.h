/* The censuses that the runtime takes itself with +RTS -hT, where ours cannot be trusted. */
#pragma once

#include "ghc-perf/heap/profiling.h"

/* Adds their collector to the main PASS. REASON says why, or is NULL if the user chose them. */
MUST_USE struct error *runtime_profile_add_to_pass(struct job *job, struct pass *pass,
                                                   const struct heap_plan *plan,
                                                   const char *reason);
/* Whether the last choice of a collector among the FLAGS is the non-moving one. */
bool asks_for_nonmoving(const struct strvec *flags);
