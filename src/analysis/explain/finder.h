/*
 * How to write a finding.
 *
 * A finding is one cause that `explain` can name, such as "allocation". Its finder looks at the
 * evidence of the slow side and the fast side, and decides whether the cause applies. To add one:
 *
 *  1. Write findings/NAME.c, which defines `const struct finder NAME_finder`. The shortest example
 *     is findings/kernel.c.
 *  2. Add ROW(NAME_finder) to the table in findings.c. For users, list its id in docs/explain.md.
 *
 * The finders share out the seconds that the slow side spends more than the fast one. They run in
 * the order of the table's rows, and each takes the seconds that it accounts for out of
 * `unexplained`, so that no later finder counts them again. So put the row of a specific cause
 * before that of the general one which would otherwise take its seconds: "gc-frequency" comes
 * before "gc-copying", and "allocation" before "mutator".
 *
 * struct evidence, in analysis/explain/evidence.h, has the usual figures. For any other, call
 * pool_mean(draft->slow->pool, METRIC), and likewise for the fast side. It gives NaN if that side
 * lacks the metric, or has no pool because one program is explained alone.
 *
 * The report sorts findings by their share of those seconds, and equal shares by row. It leaves
 * out a finding whose share is under 5%, though its seconds stay taken.
 */
#pragma once

#include <math.h>

#include "ghc-perf/analysis/explain/explain.h"
#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/results/units.h"

/*
 * The seconds that the slow side spends more than the fast one in one run, by where they go. A
 * group is negative if the slow side spends less there. With one program, they are all its time.
 */
struct time_groups {
    double mutator; /* Also allocation, STM, the scheduler, the eventlog and start-up. */
    double gc;      /* Also the runtime's code that belongs to no other group. */
    double gc_wait; /* GC threads that spin or wait for each other. */
    double sanity;  /* The debug runtime's checks. */
    double profiling;
    double foreign;
    double kernel;
    double waiting; /* Wall time off the CPU. */
    double unknown; /* CPU time that neither a profile nor the RTS figures split up. */
};

/* What a finder reads, and the finding that it is writing. */
struct finding_draft {
    const struct explanation *explanation;
    /*
     * Neither is NULL. When one program is explained alone, it is SLOW, and every figure of FAST
     * is NaN. Any comparison with an unknown figure is therefore false.
     */
    const struct evidence *slow, *fast;
    bool alone;
    struct time_groups unexplained; /* What the earlier finders have left. */
    struct strbuf text; /* The evidence, in sentences that each end with ". ". It starts empty. */
    const char *next;   /* What the user should try. It must outlive the finder's call. */
};

#define DOES_NOT_APPLY NAN

struct finder {
    const char *id;       /* Public: it heads the finding, and is a value in JSON reports. */
    bool always_reported; /* If it applies, it is reported even with a share under 5%. */
    /*
     * Sets the draft's text and next step, and returns the seconds that the cause accounts for.
     * Or else it takes no seconds, and returns DOES_NOT_APPLY.
     */
    double (*find)(struct finding_draft *draft);
};

/* Takes what is left in one group of `unexplained`, and returns it. A negative group gives 0. */
double take_all(double *group);
/* Takes no more than MOST seconds from the group, and returns what it took. */
double take_up_to(double *group, double most);

/*
 * Adds the sentence "LEAD 5.3 GB against 60 MB (88 times). " to the text. It adds nothing if SLOW
 * is NaN, and only "LEAD 5.3 GB. " if FAST is.
 */
void draft_add_figure(struct finding_draft *draft, const char *lead, double slow, double fast,
                      enum unit unit);
/* Adds such a sentence for the seconds that the two sides spend in ACTIVITY. */
void draft_add_activity(struct finding_draft *draft, const char *lead, enum activity activity);
/* Adds such a sentence for the two sides' GC time: "GC takes ...". */
void draft_add_gc_time(struct finding_draft *draft);
/* Adds such a sentence for the bytes that the two sides allocate: "Allocation is ...". */
void draft_add_allocation(struct finding_draft *draft);
/*
 * Adds a sentence that names the functions which grew most, if there are profiles. It names only
 * those that have most of their time in AMONG, which is one of the slow side's tallies.
 */
void draft_add_functions(struct finding_draft *draft, const struct tally *among);

/* The sentence with which the findings about the debug runtime reassure the user. */
#define DEBUG_CHECKS_ARE_NOT_THE_BUG                                                               \
    "These checks belong to the debug runtime, and are not the bug: a normal build makes none of " \
    "them. "
