/* Looks events up in the PMUs that sysfs lists, and gives an event its part on each core PMU. */
#pragma once

#include "ghc-perf/counters/event.h"

/* Reads pmu/event/ or pmu/term=value,.../, without any letters after the last slash. */
MUST_USE struct error *event_sysfs_parse(struct span name, struct event *event);
/* Fills in EVENT if a core PMU has an event of this name, and returns whether one has. */
bool event_sysfs_find(const char *name, struct event *event);
/* Adds the named events of all PMUs to CATALOGUE. */
void event_sysfs_list(struct event_catalogue *catalogue);

/* Whether a core lacks this common event of Arm's. Such an event opens, but always reads 0. */
bool event_is_unimplemented(const struct event *event);

/* Makes the parts of an event from its attr: one for each core PMU of a hybrid CPU, or else one. */
void event_make_parts(struct event *event);
