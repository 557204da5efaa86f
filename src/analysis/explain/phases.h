/* How the phases of the compiler differ between two compiles. */
#pragma once

#include "ghc-perf/analysis/explain/evidence.h"
#include "ghc-perf/analysis/phases.h"

/* The figure in which one compile is worse than another. */
struct phase_difference {
    const struct evidence *worse; /* It is NULL if the two are alike, or one has no phases. */
    enum phase_figure figure;
};

/* SIDES are the two sides. */
struct phase_difference phase_difference_of(const struct evidence *sides);
/* Whether both of the two SIDES have some phase. */
bool sides_share_a_phase(const struct evidence *sides);
/* Leaves in MORE only what each name has beyond its weight in LESS. */
void keep_only_growth(struct tally *more, const struct tally *less);
