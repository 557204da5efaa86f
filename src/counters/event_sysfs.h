/* Events that sysfs names or describes, and spreading an event over the cores of a hybrid CPU. */
#pragma once

#include "ghc-perf/counters/event.h"

/* Reads pmu/event/ or pmu/term=value,.../, without any letters after the last slash. */
MUST_USE struct error *event_sysfs_parse(struct span name, struct event *event);
/* Whether a core PMU has an event of this bare name. */
bool event_sysfs_find(const char *name, struct event *event);
void event_sysfs_list(struct event_catalogue *catalogue);

/* Whether it is one of Arm's common events that a core lacks. Those open, and then always read 0.
 */
bool event_is_unimplemented(const struct event *event);

/* Gives an event that has only its attr its parts: one for each core PMU of a hybrid CPU. */
void event_spread(struct event *event);
