/*
 * Decides, by trial, which of the requested events can be counted here, and which of them can be
 * counted together. A counter is an event that has been tried on this machine. A group is a set of
 * hardware events that fit on the PMU at the same time.
 */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/counters/event.h"

struct counter {
    char *name; /* as it was typed, with ":u" added if only user space may be counted */
    struct event event;
    bool in_milliseconds; /* It is a clock under perf's name. Other clocks are in nanoseconds. */
    bool from_rusage;     /* It counts context switches, which would read 0 without the kernel. */
    unsigned group;       /* from 1 for a hardware event that can be counted; otherwise 0 */
};

/* Tries the event on this process. If it cannot be counted, the counter's event says why. */
MUST_USE struct error *counter_init(struct counter *counter, const char *name);
void counter_deinit(struct counter *counter);

struct counter_plan {
    ARRAY(struct counter) counters;
    unsigned groups; /* how many there are */
};

/* Makes one counter for each distinct name, and puts the counters in groups. */
MUST_USE struct error *counter_plan_init(struct counter_plan *plan, const struct strvec *names);
void counter_plan_deinit(struct counter_plan *plan);

/* Puts each hardware event that has no group yet into one. */
void counter_plan_form_groups(struct counter_plan *plan);
/* Opens the events of GROUP on this process, and returns whether the kernel counts them. */
bool counter_plan_group_runs(const struct counter_plan *plan, unsigned group);
