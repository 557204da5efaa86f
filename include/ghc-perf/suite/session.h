/*
 * A session is one `ghc-perf suite`. It builds, measures the selected benchmarks one after another,
 * keeps what is still valid of the earlier results, and saves its progress as it goes.
 */
#pragma once

#include "ghc-perf/git/source_state.h"
#include "ghc-perf/suite/selection.h"

/* All that it points to must outlive the session. */
struct session_setup {
    struct suite *suite; /* Its globs are matched again after the build. */
    const struct selection *selection;
    unsigned repeat; /* Unless it is 0, it overrides each benchmark's number of runs. */
    const struct results *earlier; /* The results to resume from. They may be empty. */

    const struct warner *warner;
    const struct warner *progress; /* It is told of each benchmark that starts. It may be NULL. */
    const struct warner *failures; /* It is told of each benchmark that fails. */
    /*
     * It is offered the results so far after a benchmark, and sets *SAVED to whether it saved them.
     * Once it has, it is not called again for a second.
     */
    struct error *(*save)(void *data, const struct results *results, bool *saved);
    void *save_data;
};

/* The caller fills in `setup`, and leaves the rest zeroed. */
struct session {
    struct session_setup setup;
    struct results results;
    unsigned measured;          /* The benchmarks that were run, not counting the build. */
    unsigned failed;            /* Those that failed, counting the build. */
    struct source_state source; /* The code that was measured. */

    /* Only the session itself uses the rest. */
    struct repository repository; /* The one that holds the suite. It is all zeroes if none does. */
    struct strvec selected;       /* The names of the selected benchmarks. */
    struct interner kept;         /* The benchmarks whose earlier results were kept. */
    struct interner declared_metrics; /* See trial_options.used. */
    double saved_at;
};

void session_deinit(struct session *session);
/*
 * Leaves the results ready for their last saving. Neither a benchmark's failure nor a signal is an
 * error. After saving them, the caller calls source_state_settle on `source`.
 */
MUST_USE struct error *session_measure(struct session *session);
