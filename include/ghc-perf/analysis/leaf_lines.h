/*
 * Finds the source lines on which the leaf of each stack was running. A profile mostly states them.
 * One of release 0.1.0 has only the self weight of each line of a function, and not under which
 * callers it arose. Those can be joined to stacks without guessing in two cases: the function is
 * the leaf of only one stack, or all its self weight is on one line.
 */
#pragma once

#include "ghc-perf/results/profile/profile.h"

/* A part of the weight of a stack. */
struct leaf_line {
    struct place place; /* It is borrowed from the profile. */
    double weight;
};

struct leaf_line_list {
    struct leaf_line *items;
    size_t count, capacity;
    bool function_has_lines; /* Samples are known to have fallen on lines of the leaf's function. */
};

/* For each stack of a profile, those lines of its leaf that are known. They may weigh less than it.
 */
struct leaf_lines {
    struct leaf_line_list *of_stack;
    size_t stack_count;
};

void leaf_lines_init(struct leaf_lines *lines, const struct profile *profile);
void leaf_lines_deinit(struct leaf_lines *lines);
