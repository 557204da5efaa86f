/* The commands. Each is one file, and one row of the table in main.c. */
#pragma once

#include "ghc-perf/base/option.h"

enum exit_status { STATUS_DONE = 0, STATUS_NO = 1, STATUS_TROUBLE = 2 };

/* A table of options whose fields lie at OFFSET in the command's own options. */
struct option_group {
    const struct option_spec *specs; /* NULL ends a list */
    size_t offset;
};

struct command {
    const char *name;    /* one word, or a family's and its own */
    const char *usage;   /* what follows the name */
    const char *purpose; /* one line */
    const char *details; /* a paragraph for its help */
    const struct option_group *groups;
    bool takes_program; /* options end at the first other word */
    size_t options_size;
    /* OPERANDS ends with NULL. An error gives STATUS_TROUBLE. */
    struct error *(*run)(void *options, char **operands, int *status);
    void (*release)(void *options); /* may be NULL */
};

extern const struct command run_command, profile_command, ab_command, compare_command,
    explain_command, show_command, convert_command, events_command, doctor_command, suite_command,
    history_add_command, history_measure_command, history_show_command, history_check_command,
    history_bisect_command, history_watch_command, history_sync_command, dashboard_command,
    publish_lnt_command, publish_codespeed_command, manual_command;

/* All of them, the default first; ends with NULL. */
extern const struct command *const commands[];
