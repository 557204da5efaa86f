/*
 * Counters open on a spawner. They are opened once, switched off; each run inherits a copy that
 * its exec switches on, and that adds itself to ours when it ends.
 */
#pragma once

#include "ghc-perf/counters/plan.h"
#include "ghc-perf/run/spawner.h"

struct counter_slot {
    struct counter *counter;
    size_t reading; /* where its parts start in an outcome */
};

struct counter_anchor {
    uint32_t type;
    const struct pmu *pmu;
    int fd;
};

struct counter_set {
    ARRAY(struct counter_slot) slots;
    ARRAY(int) fds;
    /* On a hybrid CPU the first descriptors are clocks: for each, the core PMU whose time it tells,
     * or NULL for all. */
    ARRAY(const struct pmu *) clocks;
    ARRAY(struct counter_anchor) anchors;
    bool ungrouped; /* open each event by itself */
    bool crowded;   /* the events are known not to fit together */
};

/* Opens, or opens again, every slot. One that fails gets an event.absence. */
MUST_USE struct error *counter_set_open(struct counter_set *set, struct spawner *spawner);
void counter_set_deinit(struct counter_set *set);

enum count_kind {
    COUNT_EXACT,
    COUNT_ESTIMATE,
    COUNT_NONE,    /* it never ran, or hardly */
    COUNT_PARTIAL, /* it missed part of the run on a hybrid CPU, where no scaling would be right */
};

struct count {
    enum count_kind kind;
    uint64_t raw;
    double coverage;
};

struct count counter_set_count(const struct counter_set *set, const struct counter_slot *slot,
                               const struct spawn_outcome *outcome);
