/*
 * Requests to stop (SIGINT, SIGTERM, SIGHUP) as events on a descriptor. Signals are blocked and
 * never handled, and the state that we started with is kept, so that children can be given it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/span.h"

struct signal_state {
    uint64_t blocked; /* bit N - 1 is signal N */
    bool ignores_children;
    bool ignores_hangup;
};

/* From here on a request to stop waits for signals_received. */
MUST_USE struct error *signals_catch(void);
/* Makes a write to a closed pipe, or past the limit on file size, an error and not our end. */
void signals_survive_failed_writes(void);
/* Lets us wait for children even if SIGCHLD was ignored when we started. */
void signals_keep_children(void);
struct signal_state signals_original(void);
/* Readable when a request is waiting. */
int signals_fd(void);
/* The first signal that asked us to stop, or 0. */
int signals_received(void);
/* Writes BYTES, but once asked to stop does not wait for a reader that has stalled. */
bool signals_write(int fd, struct span bytes);
/* Records a request that reached us by another way. */
void signals_note(int signal);
