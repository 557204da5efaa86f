/*
 * The commands. Each is one file in commands/, which defines a struct command, and one row of the
 * table in commands.c. That structure also gives its help, its manual and its completions.
 */
#pragma once

#include "ghc-perf/base/option.h"

enum exit_status { STATUS_DONE = 0, STATUS_NO = 1, STATUS_TROUBLE = 2 };

/* A table of options whose fields lie at OFFSET in the command's own options. */
struct option_group {
    const struct option_spec *specs; /* NULL ends a list */
    size_t offset;
};

struct command {
    const char *name;    /* One word, or two for a member of a family such as history. */
    const char *usage;   /* What follows the name in a line of usage. */
    const char *purpose; /* One line, for the list of commands. */
    const char *details; /* A paragraph, for its own help. */
    const struct option_group *groups;
    bool takes_program; /* Options end at the first word that is not one. */
    size_t options_size;
    /* OPERANDS ends with NULL. An error gives STATUS_TROUBLE. */
    struct error *(*run)(void *options, char **operands, int *status);
    void (*release)(void *options); /* Frees what the options own. It may be NULL. */
};

/* All commands, with the default one first and NULL at the end. */
extern const struct command *const *const commands;
