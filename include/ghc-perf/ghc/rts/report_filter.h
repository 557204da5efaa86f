/*
 * Takes the +RTS -s report that ghc-perf asked for out of a program's stderr as it streams past.
 *
 * Everything else comes out unchanged and in order. The filter holds back only what may be part of
 * a report, and only until a deadline. It can also remove a refusal: the two-line warning by which
 * a runtime says that it ignores GHCRTS.
 */
#pragma once

#include "ghc-perf/base/strbuf.h"

enum report_policy {
    REPORTS_KEEP,        /* The user asked for the reports, so all are passed on. */
    REPORTS_REMOVE_LAST, /* We asked for the last one; earlier ones come from children. */
    REPORTS_REMOVE_ALL,  /* Children inherit our flag, so we caused every report. */
};

/* A new filter is all zeroes, apart from its first two fields. */
struct report_filter {
    enum report_policy policy;
    bool removes_refusals; /* We set GHCRTS, so we caused any refusal too. */

    struct strbuf out;        /* The text to pass on. The caller empties it. */
    struct strbuf transcript; /* The text of the latest reports, for parsing. */
    /* The number of reports removed or pending, with those that the transcript no longer has. */
    size_t report_count;
    bool refused;    /* A refusal was removed. */
    double deadline; /* When the caller must flush, in seconds; 0 while nothing is held back. */

    struct strbuf pending; /* A whole report, which is removed if it proves to be the last. */
    struct strbuf held;    /* The text that follows PENDING, or that may start a report. */
    bool inside;           /* HELD starts with a report's first line. */
};

/* Frees what the last run left. The first two fields are kept. */
void report_filter_reset(struct report_filter *filter);
/* Takes the next BYTES of stderr. NOW is the time in seconds, from which deadlines are set. */
void report_filter_feed(struct report_filter *filter, struct span bytes, double now);
/* Removes the pending report, if any. Call it once the program has ended, before the last flush. */
void report_filter_remove_pending(struct report_filter *filter);
/* Passes on everything that is held back. Call it at the deadline, and at the end. */
void report_filter_flush(struct report_filter *filter);
