/* Which of the events asked for can be counted here, under what names, and in which groups. */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/counters/event.h"

struct counter {
    char *name; /* as typed, plus ":u" if only user space may be counted */
    struct event event;
    bool in_milliseconds; /* a clock under perf's name; under another, nanoseconds */
    bool from_rusage;     /* context switches, which read 0 when the kernel is excluded */
    unsigned group;       /* hardware events of one group fit the PMU together; 0 for all others */
};

/* Tries the event on this process. If it cannot be counted, it gets an event.absence. */
MUST_USE struct error *counter_init(struct counter *counter, const char *name);
void counter_deinit(struct counter *counter);

struct counter_plan {
    ARRAY(struct counter) counters;
    unsigned groups;
};

/* PLAN must be deinitialised even if this fails. */
MUST_USE struct error *counter_plan_init(struct counter_plan *plan, const struct strvec *names);
void counter_plan_deinit(struct counter_plan *plan);

/* Finds by trial which of the plan's hardware events can be counted together. */
void counter_plan_form_groups(struct counter_plan *plan);
bool counter_plan_group_runs(const struct counter_plan *plan, unsigned group);
