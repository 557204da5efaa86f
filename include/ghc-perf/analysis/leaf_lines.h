/*
 * Finds the source lines on which the leaf of each stack was running. A profile normally records
 * them. One from release 0.1.0 has only the self weight of each line of a function, and does not
 * say under which callers it arose. Such lines can be joined to stacks without guessing in two
 * cases: the function is the leaf of only one stack, or all its self weight is on one line.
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

/* The known lines of each stack's leaf. Their weights may add up to less than the stack's. */
struct leaf_lines {
    struct leaf_line_list *of_stack;
    size_t stack_count;
};

void leaf_lines_init(struct leaf_lines *lines, const struct profile *profile);
void leaf_lines_deinit(struct leaf_lines *lines);
