/*
 * Turns the name of an event into what perf_event_open needs. An event is something that the kernel
 * or a PMU can count. Its name may be one of perf's generic names, a raw code, a name from sysfs or
 * a name from libpfm4.
 *
 * A suffix selects the privilege levels to count: ":u" for user space and ":k" for the kernel. A
 * hybrid CPU has several kinds of core, each with its own PMU, so an event has one part for each.
 */
#pragma once

#include <linux/perf_event.h>

#include "ghc-perf/counters/pmu.h"

/* The events that --perf counts. */
#define DEFAULT_EVENTS "cycles,instructions,cache-misses,branches,branch-misses"

enum { MOST_EVENT_PARTS = 8 };

/* What one PMU counts of an event. */
struct event_part {
    uint32_t type;
    uint64_t config[PMU_CONFIG_WORDS];
    const struct pmu *pmu; /* its core PMU on a hybrid CPU, and otherwise NULL */
};

struct event {
    struct perf_event_attr attr; /* the event as it was named, and the levels to count */
    struct event_part parts[MOST_EVENT_PARTS];
    size_t part_count;
    double scale;      /* what a count must be multiplied by */
    bool hardware;     /* It needs one of a core's few counters. */
    bool levels_given; /* The name selects the levels, so they may not be changed. */
    bool ambiguous;    /* Its code may mean different things on this CPU's kinds of core. */
    char *absence;     /* why it cannot be counted on this machine; NULL if it can */
};

/*
 * A name that no machine knows is an error, with a suggestion. A name that only this machine lacks
 * is no error: the event then says why it cannot be counted.
 */
MUST_USE struct error *event_init(struct event *event, const char *name);
void event_deinit(struct event *event);

/* Returns what perf_event_open needs to open one part of the event. */
struct perf_event_attr event_attr(const struct event *event, size_t part);
/* Whether it is the software event CONFIG, which is a PERF_COUNT_SW_ constant. */
bool event_is_software(const struct event *event, uint64_t config);
/* Whether it counts nanoseconds. */
bool event_is_clock(const struct event *event);
/* Whether the core PMUs of a hybrid CPU count it, each only while the program is on its cores. */
bool event_is_hybrid(const struct event *event);
/* Whether the two make a ratio, such as instructions and cycles, and so belong in one group. */
bool event_pairs_with(const struct event *a, const struct event *b);

/* Adds the names in a comma-separated list to NAMES. Commas inside pmu/.../ do not split. */
MUST_USE struct error *event_list_split(const char *list, struct strvec *names);
/* Whether event_init accepts every name in such a list. */
bool event_list_is_valid(const char *list);

/* An event that has a name on this machine. */
struct event_entry {
    char *name;
    char *description;
    const char *listed_by; /* "generic", "sysfs" or "libpfm4" */
};

/* All the events that have names on this machine. */
struct event_catalogue {
    struct event_entry *items;
    size_t count, capacity;
};

void event_catalogue_init(struct event_catalogue *catalogue);
void event_catalogue_deinit(struct event_catalogue *catalogue);
