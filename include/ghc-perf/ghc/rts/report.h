/*
 * The statistics reports of GHC's runtime system (RTS).
 *
 * A report is what a Haskell program prints as it exits when given +RTS -s, -S or -t, with or
 * without --machine-readable. A figure is one number in it. Whatever the form of the report, each
 * figure is stored under the key that --machine-readable gives it.
 */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/number.h"
#include "ghc-perf/base/strvec.h"

#define RTS_KEY_ALLOCATED "bytes allocated"
/* The printf format of the context row that records a dropped figure. It takes the key. */
#define RTS_DROPPED_NOTE "%s: the runtime's value underflowed, or was not a number"

struct rts_figure {
    char *key;
    struct number value;
};

struct rts_report {
    /*
     * "+RTS -s", "+RTS -t" or "+RTS --machine-readable". Results store this as the value of their
     * "rts source" key, so it must not be reworded.
     */
    const char *form;
    const char *start; /* Where the report starts in the text that was parsed. */
    size_t length;     /* Its length there, in bytes. */
    bool complete;     /* The report's last line was seen. */
    bool inconsistent; /* Its allocation is far from its allocation rate times its mutator time. */
    ARRAY(struct rts_figure) figures;
    struct strvec dropped; /* The keys whose values underflowed or were not numbers. */
};

struct rts_reports {
    struct rts_report *items;
    size_t count, capacity;
};

/* Finds every report in TEXT, in order, whatever surrounds it. The reports point into TEXT. */
void rts_reports_init(struct rts_reports *reports, struct span text);
void rts_reports_deinit(struct rts_reports *reports);

/* Returns the figure called KEY, or NULL if the report lacks it. */
struct number *rts_report_find(const struct rts_report *report, const char *key);
/* Returns the value of the figure called KEY, or OTHERWISE if the report lacks it. */
double rts_report_get(const struct rts_report *report, const char *key, double otherwise);

/* Returns today's name for a key that older GHCs spelt differently, and any other key as it is. */
const char *rts_key_current(const char *key);
bool rts_key_is_wall_time(const char *key);
/* The step, in seconds, to which a report for people rounds the figure; 0 if it is not a time. */
double rts_key_rounding(const char *key);
/* Whether VALUE is negative, or is a negative number that the runtime printed as unsigned. */
bool rts_figure_underflowed(struct number value);
