/*
 * The report that a profiling build writes as it ends: a .prof file. It is text after +RTS -p, -P
 * or -pa, and JSON after -pj. It gives the ticks and the bytes of each cost-centre stack.
 *
 * A tick is the profiler's timer finding a capability in that stack. The timer runs by the clock,
 * but GC and idleness are not charged to the program, so ticks are neither CPU time nor wall time.
 */
#pragma once

#include "ghc-perf/base/strvec.h"
#include "ghc-perf/results/profile/profile.h"

enum centre_cost { CENTRE_TICKS, CENTRE_BYTES, CENTRE_COSTS };

/* The parent of a stack that has only one cost centre. */
#define NO_PARENT SIZE_MAX

/* A cost-centre stack: its last cost centre, on top of its parent's. */
struct centre_stack {
    size_t parent;   /* It comes earlier in the list. */
    uint32_t centre; /* Its number in the report's table. */
    double own[CENTRE_COSTS];
    double inherited[CENTRE_COSTS]; /* With its children's. Only a rounded report has this. */
};

struct prof_report {
    struct strvec command;   /* The program and its arguments. */
    struct strvec rts_flags; /* Without those that only ask for the report. */
    double tick_seconds;
    double capabilities;
    double totals[CENTRE_COSTS];
    bool is_rounded;    /* The costs were worked out from percentages with one decimal. */
    bool lacks_callers; /* The tree was cut short, so the stacks are those of the first table. */
    struct frame_table centres;
    ARRAY(struct centre_stack) stacks;
    const char *fault; /* Where in the text an error was found, or NULL. */
};

void prof_report_deinit(struct prof_report *report);

/* Each reader fills a REPORT that starts as all zeroes. The text may have been pasted. */
bool is_prof_text(struct span text);
MUST_USE struct error *prof_report_read_text(struct prof_report *report, struct span text);
bool is_prof_json(struct span text);
MUST_USE struct error *prof_report_read_json(struct prof_report *report, const char *path,
                                             struct span text);

/*
 * Makes the profile of one COST, whose weight is the report's total. What the rows do not account
 * for is under a frame of the kind FRAME_UNLISTED. It fails if they have more than the total.
 */
MUST_USE struct error *prof_report_profile(const struct prof_report *report, enum centre_cost cost,
                                           struct profile *profile);
/* The part of the total that is the runtime's own, such as GC. Only -pa and -pj include it. */
double prof_report_runtime_cost(const struct prof_report *report, enum centre_cost cost);
