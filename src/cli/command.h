/*
 * The commands. Each is one file in commands/, which defines a struct command, and one row of the
 * table in commands.c. That structure also gives its help, its manual and its completions.
 */
#pragma once

#include "ghc-perf/base/option.h"
#include "ghc-perf/base/span.h"

enum exit_status { STATUS_DONE = 0, STATUS_NO = 1, STATUS_TROUBLE = 2 };

/* A table of options whose fields lie at OFFSET in the command's own options. */
struct option_group {
    const struct option_spec *specs; /* NULL ends a list */
    size_t offset;
    const char *const *left_out; /* The names of those that the command lacks. It may be NULL. */
};

/* A place among a command's options. To start, set `group` to the command's groups. */
struct option_walk {
    const struct option_group *group;
    const struct option_spec *spec;
};

/* Moves to the next option, or returns false if there is none. */
static inline bool option_walk_next(struct option_walk *walk)
{
    while (walk->group->specs) {
        walk->spec = walk->spec ? walk->spec + 1 : walk->group->specs;
        if (!walk->spec->name)
            *walk = (struct option_walk){.group = walk->group + 1};
        else if (!walk->group->left_out || !one_of(walk->spec->name, walk->group->left_out))
            return true;
    }
    return false;
}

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

/* Either a question that users have, or a command that answers the last question before it. */
struct outline_entry {
    const char *question;
    const struct command *command;
};

/* The questions, each followed by its commands. An entry that has neither ends the list. */
extern const struct outline_entry command_outline[];
