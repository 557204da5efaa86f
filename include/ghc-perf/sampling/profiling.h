/*
 * The ways to take a profile: during the measured runs of a command, in runs of its own, or of a
 * process that is already running.
 */
#pragma once

#include "ghc-perf/run/schedule.h"
#include "ghc-perf/sampling/sampler.h"

/* The collector for runner_setup.extra. Its extra_data is a const struct sampling_plan. */
extern const struct collector_type sampling_collector;
/* Does the work of its `setup`, for another collector that has made the PLAN. */
MUST_USE struct error *sampling_add_to_pass(struct job *job, struct pass *pass,
                                            struct sampling_plan plan);

/*
 * Profiles a command that has already been timed, in further RUNS, so that sampling cannot disturb
 * its times. SETUP is that of the timed runs, with the profiler as its `extra`. The profile is
 * added to SETUP's results only if a run succeeded. No further run starts after MOST_SECONDS.
 */
MUST_USE struct error *profile_in_extra_runs(struct runner_setup setup, unsigned runs,
                                             double most_seconds, schedule_progress *show_progress);

/* A request to profile a running process. */
struct attachment {
    pid_t pid;
    double duration; /* In seconds. With 0, sampling goes on until a signal or the process's end. */
    const char *name; /* The benchmark's name. */
    const struct plan *plan;
    const struct sampling_plan *sampling;
    const struct warner *warner;
    const struct warner *narrator; /* It is told when sampling has begun. It may be NULL. */
};

/* Gives the base name of the process's program, which the caller frees. */
MUST_USE struct error *attachment_name(pid_t pid, char **name);
/* Samples the process, and adds a batch to RESULTS. */
MUST_USE struct error *profile_attached(const struct attachment *attachment,
                                        struct results *results);
