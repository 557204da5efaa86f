/*
 * One line of perf stat's output, in any of its three layouts: for people, -x and -j. perf writes
 * them in tools/perf/util/stat-display.c, and in all three it spells numbers as the locale does.
 */
#pragma once

#include "ghc-perf/base/number.h"

enum line_kind {
    LINE_OTHER,   /* It is not perf's, or says nothing of the counts. */
    LINE_BROKEN,  /* It starts as a count does, but cannot be read as one. */
    LINE_START,   /* "# started on", with which -o opens each report. */
    LINE_TITLE,   /* "Performance counter stats for 'COMMAND':" */
    LINE_COUNT,   /* An event's count. */
    LINE_DERIVED, /* A further metric of the event above, which may end with that count's notes. */
    LINE_TIME,    /* The elapsed, user or system seconds below the counts. */
};

struct perf_number {
    struct number value;
    bool has_fraction;
};

#define PERF_TITLE "Performance counter stats for "

struct perf_line {
    enum line_kind kind;
    bool is_sure;       /* Only perf writes a count like this one, so it shows whose the file is. */
    bool is_in_columns; /* A wide gap follows the count, which prose such as "3 runs" lacks. */
    struct span command; /* These two are a title's. */
    uint64_t runs;
    const char *metric; /* That of a time. */

    double interval;     /* With -I, the seconds at which the interval ended. Otherwise 0. */
    struct span part;    /* The CPU, core or thread that was counted, if they are listed apart. */
    struct span absence; /* "<not counted>" or "<not supported>", in the place of the number. */
    struct perf_number count;
    struct span unit, event;
    double error;    /* With -r, the standard error as a fraction of the count. Otherwise NaN. */
    double coverage; /* The share of the time in which the event was counted, from 0 to 1. */
};

/* A line of this KIND, with no notes. */
struct perf_line perf_line_of(enum line_kind kind);
/* Reads a number that is not negative, with a decimal point or comma and no grouping. */
bool perf_number_parse(struct span text, struct perf_number *number);
/* Reads the number, or its absence, into LINE. */
bool perf_line_set_count(struct perf_line *line, struct span text);
/* Reads a percentage, which may have its sign, as a fraction. */
bool perf_percent_parse(struct span text, double *fraction);
/* Reads the time stamp of -I, which always has a point and nine decimals. */
bool perf_interval_parse(struct span text, double *seconds);
/* Whether TEXT names a CPU, a thread, or a group of CPUs, which is followed by their number. */
bool perf_is_part(struct span text, bool *is_group);

/* Each is given a line without quoting marks, and without spaces at its ends. */
struct perf_line perf_line_for_people(struct span text);
struct perf_line perf_line_separated(struct span text);
/* TEXT runs on past the end of the line, as a tool may have spread an object over several. */
struct perf_line perf_line_json(struct span text);
