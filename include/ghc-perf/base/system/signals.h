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
    uint64_t blocked; /* Bit N - 1 stands for signal N. */
    bool ignores_children;
    bool ignores_hangup;
};

/* From this call on, a request to stop does not end us. It is reported by signals_received. */
MUST_USE struct error *signals_catch(void);
/* Makes a write to a closed pipe, or past the limit on file size, fail instead of killing us. */
void signals_survive_failed_writes(void);
/* Lets us wait for children even if SIGCHLD was ignored when we started. */
void signals_keep_children(void);
/* Returns the state that we had before signals_catch. */
struct signal_state signals_original(void);
/* Returns a descriptor that is readable while a request to stop is waiting. */
int signals_fd(void);
/* Returns the first signal that asked us to stop, or 0. */
int signals_received(void);
/* Writes BYTES. Once we have been asked to stop, it gives up on a reader that has stalled. */
bool signals_write(int fd, struct span bytes);
/* Records a request to stop that reached us in another way, such as through a child. */
void signals_note(int signal);
/* Returns a name such as "SIGINT", which the caller frees. */
char *signal_name(int signal);
