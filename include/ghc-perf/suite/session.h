/*
 * A session measures one suite into one set of results. It builds, measures the selected benchmarks
 * one after another, keeps what is still valid of the earlier results, and saves its progress as it
 * goes. Several sessions can go in step, as those of nofib's compilers do. Their suites must then
 * have the same benchmarks and no build, and the runs of each benchmark are interleaved.
 */
#pragma once

#include "ghc-perf/git/source_state.h"
#include "ghc-perf/suite/selection.h"

/* Where results to resume from are found. If both have a valid benchmark, the first counts. */
enum earlier_source { EARLIER_SAVED, EARLIER_FROM_DELEGATE, EARLIER_SOURCES };

/* The caller sets the first four fields, and leaves the rest zeroed. */
struct session {
    struct suite *suite; /* Its globs are matched again after the build. */
    const char *name;    /* It tells the session from the others in messages, or is NULL. */
    void *save_data;     /* See session_group.save. */
    /* The results to resume from, which the session owns. */
    struct results earlier[EARLIER_SOURCES];

    struct results results;
    struct interner kept;             /* The benchmarks whose earlier results were kept. */
    struct interner declared_metrics; /* See trial_options.used. */
};

struct session_group;

/* Has benchmarks measured elsewhere, as on a cluster. */
struct delegate {
    /* It gives the results of NAMES to session_group_receive, in any order and in any portions. */
    struct error *(*measure)(void *data, struct session_group *group, const struct strvec *names);
    void *data;
};

/* The caller sets the fields above `measured`, which must outlive it, and zeroes the rest. */
struct session_group {
    struct session *sessions;
    size_t count;
    const struct selection *selection;
    unsigned repeat; /* Unless it is 0, it overrides each benchmark's number of runs. */
    unsigned jobs;   /* How many of nofib's benchmarks are built at a time. 0 stands for 1. */
    /* The code that is measured is that of the checkout which holds the suite, if any does. */
    bool measures_checkout;
    struct delegate delegate; /* All zeroes measures everything here. */

    const struct warner *warner;
    const struct warner *progress; /* It is told of each benchmark that starts. It may be NULL. */
    const struct warner *failures; /* It is told of each benchmark that fails. It may be NULL. */
    /*
     * It is offered a session's results so far after a benchmark, and sets *SAVED to whether it
     * saved them. Once it has, it is not called again for a while.
     */
    struct error *(*save)(void *data, const struct results *results, bool *saved);

    unsigned measured;          /* The benchmarks that were run, not counting the build. */
    unsigned failed;            /* Those that failed in any session, counting the build. */
    struct source_state source; /* The code that was measured. */

    /* Only the group itself uses the rest. */
    struct repository repository; /* The one that holds the suite. It is all zeroes if none does. */
    struct strvec selected;       /* The names of the selected benchmarks. */
    bool is_built;                /* The build is over, and the results have been started. */
    double next_saving;           /* By clock_seconds. */
};

/* Releases the group's sessions too, but not their suites or their array. */
void session_group_deinit(struct session_group *group);
/*
 * Leaves the results ready for their last saving. Neither a benchmark's failure nor a signal is an
 * error. Even after an error, the results are worth saving if any benchmark was measured. After
 * saving them, the caller calls source_state_settle on `source`.
 */
MUST_USE struct error *session_group_measure(struct session_group *group);

/* Does a delegate's work: it measures just NAMES, which may be the build's, and saves nothing. */
MUST_USE struct error *session_group_measure_part(struct session_group *group,
                                                  const struct strvec *names);
/* Takes over the results of NAMES from a delegate. PARTS has those of each session. */
MUST_USE struct error *session_group_receive(struct session_group *group,
                                             const struct strvec *names, struct results *parts);
