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
/* Timing the phases adds to GHC's work, and dumping the timings to files adds more. */
bool phases_are_timed_alike(const struct pool *one, const struct pool *other);
/*
 * A compile that has failed, or has found its modules up to date, only seems cheap. If POOL seems
 * to have stopped short of OTHER, this returns a phrase such as "compiled no module", for the
 * caller to free. Otherwise it returns NULL. OTHER may be NULL.
 */
char *phases_shortfall(const struct pool *pool, const struct pool *other);
/* The same for a warning, which is due even if both sides seem up to date. */
char *phases_caveat(const struct pool *pool, const struct pool *other);
