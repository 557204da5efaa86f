/*
 * How to write a finding.
 *
 * A finding is one cause that `explain` can name, such as "allocation". Its finder looks at the
 * evidence of the slow side and the fast side, and decides whether the cause applies. To add one:
 *
 *  1. Write findings/NAME.c, or gc_findings/NAME.c if it is about the heap and its collector. It
 *     defines `const struct finder NAME_finder`. The shortest example is findings/kernel.c.
 *  2. Add ROW(NAME_finder) to the table in findings.c. For users, list its id in docs/explain.md.
 *
 * The finders share out the CPU time that the slow side spends more than the fast one. They run in
 * the order of the table's rows, and each takes the seconds that it accounts for out of
 * `unexplained`, so that no later finder counts them again. So put the row of a specific cause
 * before that of the general one which would otherwise take its seconds: "gc-frequency" comes
 * before "gc-copying", and "allocation" before "mutator".
 *
 * A finding says only what its evidence shows. Where that fits other causes too, it names them, and
 * advises what would tell them apart. advice.h makes commands that work as they are printed.
 *
 * struct figures, in analysis/explain/figures.h, has the usual figures. For any other, call
 * pool_mean(draft->slow->pool, METRIC), which gives NaN if the side lacks the metric.
 *
 * A finding whose share is under 5% is left out, though its seconds stay taken.
 */
#pragma once

#include <math.h>

#include "ghc-perf/analysis/explain/explain.h"
#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/results/metric.h"
#include "ghc-perf/results/units.h"

/* A sentence names the first few functions or classes that have this share of the whole. */
#define LEAST_SHARE_NAMED 0.1
enum { MOST_NAMED = 3 };

/* What a finder reads, and the finding that it is writing. */
struct finding_draft {
    const struct explanation *explanation;
    /*
     * Neither is NULL. When one program is explained alone, it is SLOW, and every figure of FAST
     * is NaN. Any comparison with an unknown figure is therefore false.
     */
    const struct evidence *slow, *fast;
    bool alone;
    double unexplained[COSTS]; /* What the earlier finders have left. None is negative. */
    bool heap_is_explained;    /* An earlier finding has said why the heap is large. */
    bool heap_is_described;    /* An earlier finding has named what fills it. */
    bool has_specific_finding; /* An earlier finding names one cause. */
    bool has_leader;           /* An earlier finding comes before the general ones. */

    /* The rest start empty for each finder. */
    struct strbuf text; /* The evidence, in sentences that each end with ". ". */
    const char *next;   /* What the user should try. It must outlive the finder's call. */
    char *command;      /* See advice.h. */
    struct cure cure;
    bool is_notable;      /* It is reported, however small its share. */
    bool leads;           /* It comes before the general findings, however small its share. */
    bool needs_proof;     /* See struct finding. */
    bool names_class;     /* The text names a class of the heap. */
    struct strvec values; /* It owns the texts that `shown` returns. */
};

#define DOES_NOT_APPLY NAN
/* A finder with these concerns is run even if the sides are alike in all of them. */
#define ANY_CONCERN (~0U)

struct finder {
    const char *id; /* Public: it heads the finding, and is a value in JSON reports. */
    /* It names one cause, so it comes before the general findings if its share is large. */
    bool is_specific;
    unsigned concerns; /* It is run for these as well as for CONCERN_TIME. */
    enum clock clock;
    /*
     * Writes the draft, and returns the seconds that the cause accounts for. Or else it takes no
     * seconds, and returns DOES_NOT_APPLY.
     */
    double (*find)(struct finding_draft *draft);
};

/* A set of costs has a bit for each. */
#define COST(name) (1U << COST_##name)
enum {
    MUTATOR_COSTS = COST(MUTATOR) | COST(LISTS) | COST(DICTIONARIES) | COST(ALLOCATOR) |
                    COST(THREADS) | COST(STACK),
    GC_COSTS = COST(GC) | COST(GC_MUTABLE) | COST(GC_FORCED) | COST(GC_UNPROMPTED),
};

/* Adds up the SET of COSTS, which are a side's or the unexplained ones. */
double sum_of(const double costs[COSTS], unsigned set);
/* Takes what is left of these costs, and returns it. */
double take_all(struct finding_draft *draft, unsigned set);
/* Takes no more than MOST seconds from them, and returns what it took. */
double take_up_to(struct finding_draft *draft, unsigned set, double most);
/* Takes that FRACTION of what is left of them. */
double take_part(struct finding_draft *draft, unsigned set, double fraction);

/* Returns a figure as people read it. The text lasts as long as the draft. */
const char *shown(struct finding_draft *draft, double value, enum unit unit);
/* Adds sentences to the text. Each must end with ". ". */
void draft_say(struct finding_draft *draft, const char *format, ...) PRINTF_LIKE(2, 3);
/*
 * Adds the sentence "LEAD 5.3 GB against 60 MB (88 times). " to the text. It adds nothing if SLOW
 * is NaN, and only "LEAD 5.3 GB. " if FAST is.
 */
void draft_add_figure(struct finding_draft *draft, const char *lead, double slow, double fast,
                      enum unit unit);
/* The same for a member of struct figures. */
#define DRAFT_ADD(draft, lead, figure, unit)                                                       \
    draft_add_figure(draft, lead, (draft)->slow->figures.figure, (draft)->fast->figures.figure,    \
                     unit)
/* Adds such a sentence for the seconds that the two sides spend on a SET of costs. */
void draft_add_costs(struct finding_draft *draft, const char *lead, unsigned set);
/* Adds a sentence on the shares of CPU time and of wall time that the collector takes. */
void draft_add_gc_time(struct finding_draft *draft);
/*
 * Adds a sentence that names the functions which grew most, if there are profiles. It names only
 * those that have most of their time in AMONG, which is one of the slow side's tallies.
 */
void draft_add_functions(struct finding_draft *draft, const struct tally *among);
/* Adds "LEAD A (70%), B (20%). " for the heaviest NAMES, as shares of WHOLE; or else nothing. */
void draft_add_names(struct finding_draft *draft, const char *lead, const struct tally *names,
                     double whole);
/* Adds such a sentence for the user's functions to which the extra time of a SET is charged. */
void draft_add_owners(struct finding_draft *draft, const char *lead, unsigned set);

/* The sentence with which the findings about the debug runtime reassure the user. */
#define DEBUG_CHECKS_ARE_NOT_THE_BUG                                                               \
    "These checks belong to the debug runtime, and are not the bug: a normal build makes none of " \
    "them. "
