/* Findings. To add one, write its finder and list it in findings.c. */
#pragma once

#include "ghc-perf/analysis/explain/explain.h"
#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/results/units.h"

/* The seconds that the slow side spends more, in the groups among which findings share them out. */
struct excess {
    double mutator, gc, gc_wait, sanity, profiling, foreign, kernel, waiting, unknown;
};

struct inquiry {
    const struct explanation *explanation;
    const struct evidence *slow, *fast; /* FAST may be NULL */
    struct excess left;                 /* what earlier finders have not claimed */
    struct strbuf text;
    const char *next;
};

/* Writes its evidence and next step, and returns the seconds that it accounts for; or NaN if it
 * does not apply. */
typedef double finder(struct inquiry *inquiry);

finder find_changed_code, find_sanity_checks, find_debug_runtime, find_profiling_overhead;
finder find_parallel_gc, find_gc_frequency, find_gc_copying;
finder find_allocation, find_mutator, find_foreign, find_kernel, find_waiting;

/* Takes what is left of one group, if that is more than nothing. */
double claim(double *left);
/* The slow side's figure over the fast side's, by its offset in struct evidence; NaN if unknown. */
double inquiry_ratio(const struct inquiry *inquiry, size_t figure);
/* Adds "LEAD 5.3 GB against 60 MB (88 times). ", if the figure is known. */
void say_figure(struct inquiry *inquiry, const char *lead, size_t figure, enum unit unit);
/* Adds those of the functions AMONG in which the slow side spends most more, if there are profiles.
 */
void say_where(struct inquiry *inquiry, const struct tally *among);

#define FIGURE(name) offsetof(struct evidence, name)
#define COST(index) (offsetof(struct evidence, costs) + (size_t)(index) * sizeof(double))
