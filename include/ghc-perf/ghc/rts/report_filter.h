/*
 * Takes the +RTS -s report that we asked for out of a program's stderr as it streams past.
 * Everything else comes out unchanged and in order. Only what may be part of a report is held
 * back, and only until a deadline.
 */
#pragma once

#include "ghc-perf/base/strbuf.h"

enum report_policy {
    REPORTS_KEEP,        /* the user asked for them */
    REPORTS_REMOVE_LAST, /* the program's is ours; earlier ones are its children's business */
    REPORTS_REMOVE_ALL,  /* children inherit our flag */
};

struct report_filter {
    enum report_policy policy;
    bool removes_refusals;    /* the runtime's "Ignoring GHCRTS" warning is our doing too */
    struct strbuf out;        /* to pass on; the caller empties it */
    struct strbuf transcript; /* holds the latest reports */
    size_t report_count;   /* of those removed or held, including any dropped from the transcript */
    bool refused;          /* a refusal was seen */
    struct strbuf pending; /* a whole report that may prove to be the last */
    struct strbuf held;    /* what follows it, or what may start one */
    bool inside;           /* HELD starts with a report's first line */
    double deadline;       /* 0 while nothing is held */
};

/* Forgets the last run, and keeps the policy. */
void report_filter_reset(struct report_filter *filter);
void report_filter_feed(struct report_filter *filter, struct span bytes, double now);
/* The program has ended, and the pending report, if any, was its own. */
void report_filter_remove_pending(struct report_filter *filter);
/* Lets go of everything held: at the deadline, and at the end. */
void report_filter_flush(struct report_filter *filter);
