/* The phases of the compiler, from the figures of --ghc-timings. */
#pragma once

#include "ghc-perf/analysis/side.h"
#include "ghc-perf/base/tally.h"

enum phase_figure { PHASE_ALLOCATION, PHASE_TIME };

/* Whether POOL has any phase's figures. */
bool pool_has_phases(const struct pool *pool);
/* Returns the last pool of the entry's current build that has phases, or NULL. */
const struct pool *side_entry_phases(const struct side_entry *entry);
/* Adds each phase's mean over the runs to PHASES, by its name. */
void phases_add(struct tally *phases, const struct pool *pool, enum phase_figure figure);
/* Adds each module's part of PHASE to MODULES. If PHASE is NULL, all phases count. */
void phases_add_modules(struct tally *modules, const struct pool *pool, enum phase_figure figure,
                        const char *phase);
