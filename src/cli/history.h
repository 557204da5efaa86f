/* What the history commands share. */
#pragma once

#include "cli/command.h"
#include "ghc-perf/history/measuring/measurer.h"
#include "ghc-perf/history/timeline/timeline.h"

/* They fill a struct note_scope; note_scope_or_default gives what was left out. */
extern const struct option_spec note_scope_options[];
struct note_scope note_scope_or_default(struct note_scope scope);

struct measurer_options {
    struct note_scope scope;
    const char *suite;
    unsigned repeat;
    bool quiet;
};

/* Fills a struct measurer_options, but for its scope. */
extern const struct option_spec measurer_options[];
/* CAMPAIGN must be deinitialised even if this fails. */
MUST_USE struct error *measurer_open(struct measurer *measurer, struct repository *repository,
                                     const struct measurer_options *options);

struct selection {
    struct series_filter filter;
    bool first_parent;
};

/* The first fills a struct series_filter, and the second the rest of a struct selection. */
extern const struct option_spec series_options[], selection_options[];
/* For struct command; OPTIONS starts with a struct series_filter. */
void series_filter_release(void *options);

struct history {
    struct repository repository;
    struct commits commits;
    struct timeline timeline;
};

/* It is an error if nothing is selected. HISTORY must be deinitialised even then. */
MUST_USE struct error *history_load(struct history *history, const struct selection *selection,
                                    char **operands, unsigned flags);
void history_deinit(struct history *history);
