/*
 * Keeps a branch measured. The watcher fetches, measures the newest commit that has no results, and
 * repeats, so it works backwards through the history whenever it is idle. The notes are its only
 * lasting state, so it can be stopped or killed at any time.
 */
#pragma once

#include "ghc-perf/history/measuring/measurer.h"

struct watch_plan {
    const char *branch; /* NULL for the current one. Its upstream is watched if it has one. */
    double interval;    /* The seconds to rest when all is measured, or 0 for the default. */
    unsigned depth;     /* How many commits to go back, or 0 for all. */
    bool once;          /* Fetches once, catches up, and returns. */
    char *const *after; /* The words of a command to run after each commit, or NULL. */
    struct error *(*print)(const struct strbuf *output); /* Takes what that command printed. */
};

/*
 * Watches until a signal asks it to stop, or until it has caught up if the plan says ONCE. A fetch,
 * commit or command that fails is a warning, and is counted in *FAILURES.
 */
MUST_USE struct error *watch_branch(const struct measurer *measurer, const struct watch_plan *plan,
                                    unsigned *failures);
