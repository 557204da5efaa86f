/* The options and the first steps that the `history` commands and `dashboard` share. */
#pragma once

#include "cli/command.h"
#include "ghc-perf/history/measuring/measurer.h"
#include "ghc-perf/history/timeline/timeline.h"

/* These options fill a struct note_scope. */
extern const struct option_spec note_scope_options[];
/* Supplies the default environment and way where SCOPE has none. */
struct note_scope note_scope_or_default(struct note_scope scope);

struct measurer_options {
    struct note_scope scope;
    const char *suite;
    unsigned repeat;
    bool quiet;
    const struct suite_copy *copy; /* See struct measurer. */
};

/* These options fill a struct measurer_options, apart from its scope. */
extern const struct option_spec measurer_options[];
/* Opens the current repository, and a measurer that borrows it and reports to the console. */
MUST_USE struct error *measurer_open(struct measurer *measurer, struct repository *repository,
                                     const struct measurer_options *options);

/* Which part of the history to show. */
struct history_choice {
    struct history_series_filter filter;
    bool first_parent;
};

/* These options fill a struct history_series_filter's test name and metrics. */
extern const struct option_spec history_series_options[];
/* These options fill the rest of a struct history_choice. */
extern const struct option_spec history_choice_options[];
/* The `release` function of a command whose options start with a struct history_series_filter. */
void history_series_filter_release(void *options);

struct history {
    struct repository repository;
    struct commits commits;
    struct timeline timeline;
};

/*
 * Loads the timeline of the commits that OPERANDS name, as commits_list reads them with FLAGS. It
 * is an error if no history series is selected.
 */
MUST_USE struct error *history_load(struct history *history, const struct history_choice *choice,
                                    char **operands, unsigned flags);
void history_deinit(struct history *history);
