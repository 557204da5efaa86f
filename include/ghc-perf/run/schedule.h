/*
 * The loop that makes the runs of every ghc-perf command.
 *
 * A schedule measures one or more commands, each into a batch of its own. The batches share one ID,
 * which tells a comparison that they were measured together. In each round, every command that
 * needs another run gets one: first its warm-ups, then its measured runs.
 *
 * Several commands are interleaved. Each round takes them in a new random order, so that a drift in
 * the machine's speed touches all alike. A single command runs in bursts instead: the spawner makes
 * many runs for one request, which costs less.
 */
#pragma once

#include "ghc-perf/run/runner.h"

struct scheduled_command {
    struct runner_setup setup;
    struct runner_tally tally; /* The schedule keeps it up to date. */
    /*
     * Under DROP_FAILING_COMMAND, the error that ended this command, which the caller then owns. A
     * command that comes with an error is not run.
     */
    struct error *error;
    struct runner *runner; /* Only the schedule uses it. */
};

/* An error is trouble such as a missing program or a failed --prepare. A failed run is not one. */
enum error_policy {
    /* An error in any command ends all of them, and is returned. */
    STOP_ALL_COMMANDS,
    /* The others go on. A command is also dropped if its first measured run fails. */
    DROP_FAILING_COMMAND,
};

struct schedule;

typedef void schedule_progress(const struct schedule *schedule);

struct schedule {
    struct scheduled_command *commands;
    size_t count;
    enum error_policy on_error;
    /*
     * The stop rule, which is asked before each round. A command whose plan gives no `repeat` runs
     * until it returns true. Without a stop rule, such a command is run once.
     */
    bool (*is_finished)(const struct schedule *schedule);
    schedule_progress *show_progress; /* It is called before each round or burst. It may be NULL. */
    void *data;                       /* For the two callbacks. */

    /* The schedule sets these for the callbacks. */
    double seconds;           /* The time since the first warm-up began. */
    double seconds_measuring; /* The part of that time since the warm-ups ended. */
};

/* Makes all the runs, or stops early at a signal. What was measured stays, even after an error. */
MUST_USE struct error *schedule_run(struct schedule *schedule);
/* Runs the schedule of a lone command. It sets *TALLY even if it fails. */
MUST_USE struct error *schedule_run_one(const struct runner_setup *setup,
                                        schedule_progress *show_progress,
                                        struct runner_tally *tally);
