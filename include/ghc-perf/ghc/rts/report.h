/* The runtime's statistics reports, in every form, under the keys of --machine-readable. */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/number.h"
#include "ghc-perf/base/strvec.h"

#define RTS_KEY_ALLOCATED "bytes allocated"
/* The context row for a key that was dropped. */
#define RTS_DROPPED_NOTE "%s: the runtime's value underflowed, or was not a number"

struct rts_figure {
    char *key;
    struct number value;
};

struct rts_report {
    const char *form;  /* "+RTS -s", "+RTS -t" or "+RTS --machine-readable" */
    const char *start; /* in the text that was parsed */
    size_t length;
    bool complete;     /* its last line was seen */
    bool inconsistent; /* its allocation is not its allocation rate times its mutator time */
    ARRAY(struct rts_figure) figures;
    struct strvec dropped; /* keys whose values underflowed or were not numbers */
};

struct rts_reports {
    struct rts_report *items;
    size_t count, capacity;
};

/* Finds every report in TEXT, in order, whatever surrounds it. */
void rts_reports_init(struct rts_reports *reports, struct span text);
void rts_reports_deinit(struct rts_reports *reports);

struct number *rts_report_find(const struct rts_report *report, const char *key);
/* The figure, or OTHERWISE if the report lacks it. */
double rts_report_get(const struct rts_report *report, const char *key, double otherwise);

/* Today's name for a key that older GHCs spelled otherwise. */
const char *rts_key_current(const char *key);
bool rts_key_is_wall_time(const char *key);
bool rts_figure_underflowed(struct number value);

/* For the parsers. A key that the report already has is ignored; a NULL value is dropped. */
void rts_report_add(struct rts_report *report, const char *key, const struct number *value);
void rts_report_deinit(struct rts_report *report);
/* Reads a decimal that has a point, or a comma if the program set its locale. */
bool rts_decimal_parse(struct span text, int exponent, struct number *value);
void rts_parse_human(struct span text, struct rts_reports *reports);
void rts_parse_machine(struct span text, struct rts_reports *reports);
