#include "results/profile/stack_activities.h"

#include <math.h>

#include "ghc-perf/results/label.h"

/* A spreadsheet may have dropped digits, so sums may be off by this share. */
#define SUM_TOLERANCE 1e-4
/* Each row was rounded to this when it was written. */
#define ROW_PRECISION 1e-9

static bool adds_up(double sum, size_t row_count, double total)
{
    return fabs(sum - total) <= SUM_TOLERANCE * total + ROW_PRECISION * (double)row_count;
}

static bool has_weight(const struct row *row, unsigned kind)
{
    return row->kind == kind && row->value > 0;
}

static bool any_has_weight(const struct rows *rows, unsigned kind)
{
    for (size_t i = 0; i < rows->count; i++)
        if (has_weight(&rows->items[i], kind))
            return true;
    return false;
}

/* The ROW_DURING rows say it outright. They are used if they account for every stack exactly. */
static bool by_during_rows(const struct rows *rows, struct stack_rows *stacks)
{
    AUTO(tally_deinit) struct tally listed = {0};
    AUTO_FREE const char **frames = xcalloc(rows->count, sizeof *frames);
    for (size_t i = 0; i < rows->count; i++) {
        const struct row *row = &rows->items[i];
        if (!has_weight(row, ROW_STACK))
            continue;
        struct stack_id id = stack_id_of(row->details);
        frames[tally_add(&listed, span_of(id.text), row->value)] = row->details;
    }

    AUTO_FREE double *accounted = xcalloc(listed.weights.count, sizeof *accounted);
    for (size_t i = 0; i < rows->count; i++) {
        const struct row *row = &rows->items[i];
        if (!has_weight(row, ROW_DURING))
            continue;
        struct span id = span_of(row->details);
        struct span activity = id;
        span_split(&id, LABEL_SEPARATOR, &activity);
        uint32_t stack = id.data ? interner_find(&listed.names, id) : NOT_INTERNED;
        if (stack == NOT_INTERNED)
            return false;
        accounted[stack] += row->value;
        ARRAY_PUSH(*stacks,
                   (struct stack_row){frames[stack], activity_named(activity), row->value});
    }

    for (size_t stack = 0; stack < listed.weights.count; stack++)
        if (!adds_up(accounted[stack], 0, listed.weights.items[stack]))
            return false;
    return true;
}

/* The one activity that the rows name; ACTIVITIES if they name several, or none. */
static unsigned only_activity(const struct rows *rows)
{
    unsigned only = ACTIVITIES;
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->items[i].kind != ROW_ACTIVITY)
            continue;
        unsigned activity = activity_named(span_of(rows->items[i].details));
        if (only != ACTIVITIES && activity != only)
            return ACTIVITIES;
        only = activity;
    }
    return only;
}

/*
 * In a file of release 0.1.0, a stack belongs to the last activity row before it. Such an order is
 * believed only if the stacks then add up to every activity's total.
 */
static bool by_row_order(const struct rows *rows, struct stack_rows *stacks)
{
    double totals[ACTIVITIES] = {0};
    double sums[ACTIVITIES] = {0};
    unsigned current = only_activity(rows);
    for (size_t i = 0; i < rows->count; i++) {
        const struct row *row = &rows->items[i];
        if (row->kind == ROW_ACTIVITY) {
            current = activity_named(span_of(row->details));
            totals[current] += row->value;
        } else if (has_weight(row, ROW_STACK)) {
            if (current == ACTIVITIES)
                return false;
            sums[current] += row->value;
            ARRAY_PUSH(*stacks, (struct stack_row){row->details, current, row->value});
        }
    }
    for (unsigned activity = 0; activity < ACTIVITIES; activity++)
        if (!adds_up(sums[activity], rows->count, totals[activity]))
            return false;
    return true;
}

static double sum_of(const struct rows *rows, unsigned kind)
{
    double sum = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (rows->items[i].kind == kind)
            sum += rows->items[i].value;
    return sum;
}

enum activities_found stacks_with_activities(const struct rows *rows, struct stack_rows *stacks)
{
    bool has_during_rows = any_has_weight(rows, ROW_DURING);
    bool has_activity_rows = any_has_weight(rows, ROW_ACTIVITY);
    double total = sum_of(rows, ROW_TOTAL);
    double of_stacks = sum_of(rows, ROW_STACK);
    bool lacks_stacks = total > 0 && of_stacks < total && !adds_up(of_stacks, rows->count, total);
    *stacks = (struct stack_rows){0};
    bool are_known = has_during_rows && by_during_rows(rows, stacks);
    /* A profile of release 0.1.0 has no ROW_DURING rows, even if it was joined to a newer one. */
    if (!are_known && has_activity_rows) {
        stacks->count = 0;
        are_known = by_row_order(rows, stacks);
    }
    if (are_known && !lacks_stacks)
        return ACTIVITIES_KNOWN;

    stacks->count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const struct row *row = &rows->items[i];
        if (has_weight(row, ROW_STACK))
            ARRAY_PUSH(*stacks, (struct stack_row){row->details, ACTIVITY_UNKNOWN, row->value});
    }
    /* Only a profile with activities has phases of collection. */
    bool had_activities = has_during_rows || has_activity_rows || any_has_weight(rows, BY_GC_PHASE);
    return had_activities || lacks_stacks ? ACTIVITIES_LOST : ACTIVITIES_NONE;
}
