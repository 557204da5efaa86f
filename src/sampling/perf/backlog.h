/*
 * Keeps the rings from filling while ghc-perf is busy. Reading the symbols of a large program takes
 * longer than a ring lasts, so a thread of its own moves the records into memory as they come.
 */
#pragma once

#include <pthread.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strbuf.h"
#include "sampling/perf/ring.h"

/* All zeroes is a backlog that has not been started, and is safe to stop. */
struct backlog {
    bool started;
    pthread_t thread;
    pthread_mutex_t lock; /* It guards the rings and the records. */
    struct rings *rings;
    struct strbuf records; /* Each is a struct ring_record, followed by its body. */
    int ring_events;       /* An epoll descriptor that wakes when a ring needs emptying. */
    int waiting;           /* It is readable while there are records to take. */
    int stopping;          /* It becomes readable to end the thread. */
};

/* RINGS and RING_EVENTS stay the caller's, and must last until the backlog is stopped. */
MUST_USE struct error *backlog_start(struct backlog *backlog, struct rings *rings, int ring_events);
void backlog_stop(struct backlog *backlog);
/* Hands over every record up to the present moment, in order of time. */
void backlog_drain(struct backlog *backlog, void (*take)(void *data, struct ring_record record),
                   void *data);
