/* The state of the sampler that uses perf_event. sampler.c runs it, and open.c sets it up. */
#pragma once

#include "ghc-perf/counters/plan.h"
#include "ghc-perf/sampling/sampler.h"
#include "sampling/perf/backlog.h"
#include "sampling/perf/records.h"

struct perf_sampler {
    struct sampler base;
    struct counter counter;
    unsigned frequency, stack_size;
    struct recorder recorder;
    struct record_reader reader;
    struct rings rings;
    struct backlog backlog;
    int ring_events;               /* An epoll descriptor for all the events, or -1. */
    ARRAY(int) fds;                /* An event for each thread on each CPU, in order of CPU. */
    int anchors[MOST_EVENT_PARTS]; /* See perf_sampler_follow. Each is -1 while it is not open. */
    uint64_t counted;              /* The sum of all events when they were last read. */
};

/* After either has succeeded, base.watch.fd is readable whenever records are waiting. */
MUST_USE struct error *perf_sampler_follow(struct sampler *base, pid_t spawner);
MUST_USE struct error *perf_sampler_attach(struct sampler *base, pid_t pid);
/* Stops sampling. What was recorded stays. */
void perf_sampler_close(struct perf_sampler *sampler);
