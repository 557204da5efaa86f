/*
 * The rows in which a profile is stored: what save.c and load.c must agree on. A label is
 * T//profile//, the path of the unit, the kind of the row, and details. docs/profile.md lists them.
 */
#pragma once

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/results/profile/profile.h"

enum row_kind {
    /* The first kinds are those of enum breakdown. */
    ROW_QUALITY = BREAKDOWNS,
    ROW_ACTIVITY, /* The total of an activity. Its stack rows follow it. */
    ROW_STACK,

    /* Release 0.1.0 wrote none of the rest. With them, the order of the rows means nothing. */
    ROW_DURING,     /* The weight of a stack in an activity. */
    ROW_AT,         /* The weight of a stack while its leaf was on a line. */
    ROW_FRAME,      /* The fields of a frame. */
    ROW_EVENT_NAME, /* The counter that was sampled. */
    ROW_TOTAL,      /* The weight of all its stacks. */
    ROW_COUNT,      /* How many rows the profile has, with this one. */
    ROW_KINDS,
};

static inline bool row_kind_is_of_first_release(unsigned kind)
{
    return kind < ROW_DURING;
}

static inline bool row_kind_is_breakdown(unsigned kind)
{
    return kind < BREAKDOWNS;
}

extern const char *const row_kind_names[ROW_KINDS];
extern const char *const quality_names[QUALITIES];

struct row {
    unsigned kind;       /* An enum row_kind or an enum breakdown. */
    const char *details; /* The rest of the label, still encoded. */
    double value;
};

struct rows {
    struct row *items;
    size_t count, capacity;
};

struct stack_row {
    const char *frames; /* Their texts as the label has them, from the root. */
    enum activity activity;
    double weight;
};

struct stack_rows {
    struct stack_row *items;
    size_t count, capacity;
};

/* Sorts by activity, then the heaviest first, and then by text. */
void stack_rows_sort(struct stack_rows *stacks);

/* Other rows name a stack by this short ID, as its frames would double the size of the file. */
struct stack_id {
    char text[sizeof "0123456789abcdef"];
};

struct stack_id stack_id_of(const char *frames);
/* Returns "ACTIVITY//ID", with which the details of ROW_DURING and ROW_AT start. Free it. */
char *stack_row_key(const struct stack_row *row);

/* Adds the details of a ROW_FRAME to LABEL: the frame's TEXT, and then its fields. */
void frame_row_encode(struct strbuf *label, const char *text, const struct frame *frame);
/* Adds the frame that the DETAILS of a ROW_FRAME describe to TABLE. */
void frame_row_decode(struct frame_table *table, const char *details);
