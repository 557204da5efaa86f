/* Events by name: perf's generic names, raw codes, sysfs's and libpfm4's names, with :u and :k. */
#pragma once

#include <linux/perf_event.h>

#include "ghc-perf/counters/pmu.h"

#define DEFAULT_EVENTS "cycles,instructions,cache-misses,branches,branch-misses"

enum { MOST_EVENT_PARTS = 8 };
/* Codes below this mean the same on every Arm core. */
enum { ARM_COMMON_EVENTS = 0x40 };

/* What one PMU counts of an event. */
struct event_part {
    uint32_t type;
    uint64_t config[3];
    const struct pmu *pmu; /* on a hybrid CPU its core PMU; else NULL */
};

struct event {
    struct perf_event_attr attr; /* the event as it was named, and the levels to count */
    struct event_part
        parts[MOST_EVENT_PARTS]; /* one, or on a hybrid CPU one for each kind of core */
    size_t part_count;
    double scale;
    bool hardware;     /* it needs one of a core's few counters */
    bool levels_given; /* the name has :u or :k, so they may not be changed */
    bool unshared;     /* its code need not mean the same on each kind of core of this CPU */
    char *absence;     /* if the name is known but cannot be counted here: why */
};

/* A name that no machine knows is an error, with a suggestion. */
MUST_USE struct error *event_init(struct event *event, const char *name);
void event_deinit(struct event *event);

struct perf_event_attr event_attr(const struct event *event, size_t part);
bool event_is_software(const struct event *event, uint64_t config);
/* Whether it counts nanoseconds. */
bool event_is_clock(const struct event *event);
/* Whether it is counted by the core PMUs of a hybrid CPU, each only while the program runs there.
 */
bool event_is_hybrid(const struct event *event);
/* Whether the two make a ratio, such as instructions and cycles, and so belong in one group. */
bool event_pairs_with(const struct event *a, const struct event *b);

/* Adds the names of a comma-separated list. Commas inside pmu/.../ do not split. */
MUST_USE struct error *event_list_split(const char *list, struct strvec *names);
bool event_list_is_valid(const char *list);

/* An event that has a name on this machine. */
struct event_entry {
    char *name, *description;
    const char *source; /* "generic", "sysfs" or "libpfm4" */
};

struct event_catalogue {
    struct event_entry *items;
    size_t count, capacity;
};

void event_catalogue_init(struct event_catalogue *catalogue);
void event_catalogue_deinit(struct event_catalogue *catalogue);
