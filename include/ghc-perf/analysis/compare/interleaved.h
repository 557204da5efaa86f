/*
 * Measuring the sides of a comparison: several commands are run interleaved, each into a side of
 * its own. `ab` and `explain` share this.
 */
#pragma once

#include "ghc-perf/analysis/compare/precision.h"
#include "ghc-perf/run/invocation.h"
#include "ghc-perf/run/schedule.h"

/* The caller sets the first three fields, and leaves the rest zeroed. */
struct interleaved_run {
    struct runner_setup shared; /* The plan and the callbacks, which all the commands share. */
    struct precision_goal goal;
    schedule_progress *show_progress; /* Its schedule's `data` is this structure. It may be NULL. */

    ARRAY(struct invocation) commands;
    ARRAY(struct side *) sides; /* The side that gets each command's results. */
    struct input input;
    struct runner_tally tally; /* The sum over all commands. */
};

void interleaved_deinit(struct interleaved_run *run);

/* Adds COMMAND, which is one text as the user typed it. It also becomes the name of SIDE. */
MUST_USE struct error *interleaved_add(struct interleaved_run *run, const char *command,
                                       struct side *side);
/*
 * Makes the plan's number of rounds, or else as many as the goal needs, and arranges the sides.
 * What was measured stays, even after an error.
 */
MUST_USE struct error *interleaved_measure(struct interleaved_run *run);
/* Returns the setup with which the command at INDEX is measured. */
struct runner_setup interleaved_setup(struct interleaved_run *run, size_t index);
