/* Our end of a spawner (see spawner_protocol.h), which runs one command as often as asked. */
#pragma once

#include <sys/types.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strvec.h"
#include "ghc-perf/run/spawner_protocol.h"

/* A command as it is really started. */
struct launch {
    char *path;
    struct strvec arguments; /* from argv[0] */
    struct strvec environment;
};

/* Finds the program of WORDS, and gives it our environment. */
MUST_USE struct error *launch_init(struct launch *launch, char *const *words);
void launch_deinit(struct launch *launch);
/* Adopts ENTRY, NAME=VALUE, in the place of any entry of that name. */
void launch_set_variable(struct launch *launch, char *entry);

struct spawner {
    pid_t pid; /* 0 unless started */
    int socket;
    size_t counter_count;
    size_t outcome_size, outcome_count; /* of the last reply */
    char *reply;
};

MUST_USE struct error *spawner_start(struct spawner *spawner, const struct launch *launch);
/* Ends the spawner and every descendant of it, and waits for that. */
void spawner_stop(struct spawner *spawner);

MUST_USE struct error *spawner_set_counters(struct spawner *spawner, const int *fds, size_t count);
/* Asks for up to RUNS runs. STREAMS holds the three standard descriptors, or -1 for our own. */
MUST_USE struct error *spawner_run(struct spawner *spawner, unsigned runs, double timeout,
                                   bool inspect, const int streams[3]);
/* Asks it to end what the last run left behind. */
MUST_USE struct error *spawner_sweep(struct spawner *spawner);
/* Takes the reply to a run, once the socket is readable. */
MUST_USE struct error *spawner_receive(struct spawner *spawner);
/* Takes the reply to a sweep, and keeps the outcomes of the run before it. */
MUST_USE struct error *spawner_receive_sweep(struct spawner *spawner, bool *killed);
const struct spawn_outcome *spawner_outcome(const struct spawner *spawner, size_t index);
