/* Finds out which activity each stored stack belongs to. */
#pragma once

#include "results/profile/rows.h"

enum activities_found {
    ACTIVITIES_NONE, /* The profile never had any. */
    ACTIVITIES_KNOWN,
    ACTIVITIES_LOST, /* Rows were sorted or deleted, and what is left does not tell. */
};

/*
 * Lists the stacks among ROWS, which must be in the order of the file. Unless the activities are
 * known, each stack gets ACTIVITY_UNKNOWN. The caller frees stacks->items.
 */
enum activities_found stacks_with_activities(const struct rows *rows, struct stack_rows *stacks);
