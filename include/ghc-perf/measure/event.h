/* Events by name: perf's generic names, raw codes and libpfm4's names, with :u and :k. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strvec.h"

struct event {
    struct perf_event_attr attr; /* what to count, and at which levels */
    bool levels_given;           /* the name has :u or :k, so they may not be changed */
    char *absence;               /* if the name is known but cannot be counted here: why */
};

/* A name that no machine knows is an error, with a suggestion. */
MUST_USE struct error *event_init(struct event *event, const char *name);
void event_deinit(struct event *event);

bool event_is_software(const struct event *event, uint64_t config);
/* Whether it counts nanoseconds. */
bool event_is_clock(const struct event *event);
/* Whether it needs one of the CPU's few counters. */
bool event_is_hardware(const struct event *event);
/* Whether the two make a ratio, such as instructions and cycles, and so belong in one group. */
bool event_pairs_with(const struct event *a, const struct event *b);

/* Adds the names of a comma-separated list. Commas inside pmu/.../ do not split. */
MUST_USE struct error *event_list_split(const char *list, struct strvec *names);
bool event_list_is_valid(const char *list);
