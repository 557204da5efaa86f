/*
 * The counters that are open on one spawner. They are opened once, and left switched off. Each run
 * inherits a copy, which its exec switches on. The kernel adds the copy's count to ours when the
 * run ends.
 */
#pragma once

#include "ghc-perf/counters/plan.h"
#include "ghc-perf/run/spawner.h"

struct counter_slot {
    struct counter *counter;
    size_t reading; /* The index of its first part in an outcome's counters. */
};

/* An event that is open only to keep the others working; see anchor() in counter_set.c. */
struct counter_anchor {
    uint32_t type;
    const struct pmu *pmu;
    int fd;
};

struct counter_set {
    ARRAY(struct counter_slot) slots;
    ARRAY(int) fds;
    /*
     * On a hybrid CPU the first descriptors are task clocks. For each of them, this holds the PMU
     * of the cores on which it runs, or NULL if it runs on all cores.
     */
    ARRAY(const struct pmu *) clocks;
    ARRAY(struct counter_anchor) anchors;
    bool ungrouped; /* Each event is to be opened by itself. */
    bool crowded;   /* The events are known not to fit together. */
};

/* Opens every slot afresh. If an event cannot be opened, its `absence` says why. */
MUST_USE struct error *counter_set_open(struct counter_set *set, struct spawner *spawner);
void counter_set_deinit(struct counter_set *set);

enum count_kind {
    COUNT_EXACT,
    COUNT_ESTIMATE, /* The event was counted for part of the run, and can be scaled up. */
    COUNT_NONE,     /* It was not counted, or for too little of the run. */
    COUNT_PARTIAL,  /* It missed part of the run on a hybrid CPU, where no scaling is right. */
};

struct count {
    enum count_kind kind;
    uint64_t raw;
    double coverage; /* The share of the run for which the event was counted. */
};

struct count counter_set_count(const struct counter_set *set, const struct counter_slot *slot,
                               const struct spawn_outcome *outcome);
