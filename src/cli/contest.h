/* Several commands, measured in rounds, each in a random order. `ab` and `explain` share this. */
#pragma once

#include "cli/measuring.h"
#include "ghc-perf/analysis/side.h"

struct contest_options {
    double precision; /* a fraction; 0 for the default, as below */
    double max_time;
};

extern const struct option_spec contest_options[];

struct contestant {
    struct subject subject;
    struct side *side; /* gets its results */
    struct runner *runner;
};

struct contest {
    const struct measure_options *options;
    struct contest_options limits;
    ARRAY(struct contestant) contestants;
    struct input input;
    struct runner_tally tally; /* of all together */
};

/* COMMAND is a 'CMD' as typed; it also names SIDE. */
MUST_USE struct error *contest_add(struct contest *contest, const char *command, struct side *side);
/* Makes -r rounds, or else enough of them. What was measured stays even on an error. */
MUST_USE struct error *contest_run(struct contest *contest);
void contest_deinit(struct contest *contest);
